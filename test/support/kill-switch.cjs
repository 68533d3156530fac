// Preloaded into the CLI: counts its changes to the disk, and kills it just before the one that KILL_AT_STEP names.
const fs = require('node:fs');

const CHANGES = 'writeFileSync appendFileSync renameSync rmSync unlinkSync rmdirSync linkSync chmodSync cpSync'.split(
  ' ',
);
let steps = 0;
for (const name of CHANGES) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (++steps === Number(process.env.KILL_AT_STEP)) {
      // With KILL_MID_WRITE, half of the content reaches the file first.
      if (process.env.KILL_MID_WRITE && name === 'writeFileSync') {
        original(args[0], args[1].slice(0, args[1].length / 2), args[2]);
      }
      process.kill(process.pid, 'SIGKILL');
    }
    return original(...args);
  };
}
process.on('exit', () => fs.writeSync(2, `steps: ${steps}\n`));
