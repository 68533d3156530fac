// Preloaded into the CLI: counts its changes to the disk, and kills it just before the one that KILL_AT_STEP names.
const fs = require('node:fs');

let steps = 0;
for (const name of ['writeFileSync', 'renameSync', 'rmSync', 'linkSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (++steps === Number(process.env.KILL_AT_STEP)) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}
process.on('exit', () => fs.writeSync(2, `steps: ${steps}\n`));
