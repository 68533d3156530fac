// Preloaded into the CLI: reports each file below WATCHED_FOLDER that it opens, by whatever path.
const fs = require('node:fs');

for (const name of ['openSync', 'readFileSync', 'createReadStream']) {
  const original = fs[name];
  fs[name] = (path, ...rest) => {
    const real = typeof path === 'string' && fs.existsSync(path) ? fs.realpathSync(path) : '';
    if (real.startsWith(process.env.WATCHED_FOLDER)) fs.writeSync(2, `opened: ${real}\n`);
    return original(path, ...rest);
  };
}
