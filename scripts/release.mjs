// Checks that the checkout can be released, and makes the tarball. It publishes nothing, and prints the commands that do.
// Usage: npm run release [-- --dry-run]    With --dry-run it only checks the version, the notes and git.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { npm } from './npm.mjs';

const git = (...args) => execFileSync('git', args, { encoding: 'utf8' }).trim();
const { name, version, repository, bugs } = JSON.parse(readFileSync('package.json', 'utf8'));
const tag = `v${version}`;

const problems = [
  JSON.parse(readFileSync('package-lock.json', 'utf8')).version !== version &&
    'package-lock.json has another version. Run `npm install`.',
  !readFileSync('CHANGELOG.md', 'utf8').split(/\r?\n/).includes(`## ${version}`) &&
    `CHANGELOG.md has no "## ${version}". Write its upgrade notes.`,
  !(repository && bugs) &&
    'package.json does not say where the code lives. Run `npm pkg set repository.type=git repository.url=URL bugs=URL homepage=URL`.',
  git('status', '--porcelain') !== '' && 'There are uncommitted changes. Commit or remove them.',
  git('tag', '--list', tag) !== '' && `${tag} exists. Choose the next with \`npm version --no-git-tag-version\`.`,
].filter(Boolean);
if (problems.length > 0) {
  console.error(problems.join('\n'));
  process.exit(1);
}

if (!process.argv.includes('--dry-run')) {
  for (const script of ['lint', 'typecheck', 'test', 'check-package']) npm(['run', script], { stdio: 'inherit' });
  npm(['pack'], { stdio: 'inherit' });
}
console.log(`To publish:\n  npm publish ./${name}-${version}.tgz\n  git tag ${tag}\n  git push origin ${tag}`);
