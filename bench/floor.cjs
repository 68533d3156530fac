// The least that a fresh answer can cost: start Node, and stat one file for each entry of a folder.
const fs = require('node:fs');

const [folder, file = ''] = process.argv.slice(2);
console.log(fs.readdirSync(folder).reduce((bytes, name) => bytes + fs.statSync(`${folder}/${name}${file}`).size, 0));
