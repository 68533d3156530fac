import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { git, INDEX, repository, serve } from '../support/remotes.js';
import { sandbox, skill } from '../support/sandbox.js';

function keyIn(box, name, type = 'ed25519', ...more) {
  execFileSync('ssh-keygen', ['-q', '-t', type, ...more, '-N', '', '-C', 'a, comment', '-f', box.path(name)]);
  return { file: box.path(name), line: box.read(`${name}.pub`).trim() };
}

async function signedSite(...type) {
  const author = sandbox();
  const key = keyIn(author, 'key', ...type);
  const read = (path) =>
    existsSync(author.path(`site${path}`)) ? readFileSync(author.path(`site${path}`)) : undefined;
  const server = await serve(new Proxy({}, { get: (_, path) => read(path) }));
  const publish = (text, flags = ['--sign', 'key']) => {
    author.write({ 'lib/a/SKILL.md': skill('a', text) });
    return author.run('publish', 'lib', '--out', 'site', ...flags);
  };
  await publish('One.');
  // With nothing on PATH, no other program can do the verifying.
  const user = sandbox(
    { 'registry.yaml': `sources:\n  team: {from: "${server.url}", signedBy: "${key.line}"}\n` },
    { PATH: '' },
  );
  return { author, key, server, publish, user, read };
}

describe.skipIf(spawnSync('ssh-keygen', ['-?']).error)('with the real ssh-keygen', () => {
  test.each([['ed25519'], ['rsa'], ['ecdsa', '-b', '256'], ['ecdsa', '-b', '521']])(
    'both verify a site signed with %s',
    async (...type) => {
      const { author, key, user, read } = await signedSite(...type.filter((word) => typeof word === 'string'));
      author.write({ signers: `owner ${key.line}\n` });
      const args = [
        '-Y',
        'verify',
        '-f',
        author.path('signers'),
        '-I',
        'owner',
        '-n',
        'skillfold',
        '-s',
        author.path(`site${INDEX}.sig`),
      ];
      const fingerprint = /SHA256:\S+/.exec(
        execFileSync('ssh-keygen', args, { input: read(INDEX), encoding: 'utf8' }),
      )[0];
      expect((await user.json('sync')).added).toEqual(['team:a']);
      expect(JSON.parse(user.read('registry.lock.json')).sources.team.signer).toBe(fingerprint);
    },
  );

  test("an altered, older, unsigned or stranger's index is refused", async () => {
    const { author, publish, user, read } = await signedSite();
    const serveAs = (index, signature) => author.write({ [`site${INDEX}`]: index, [`site${INDEX}.sig`]: signature });
    const refusal = async () =>
      (await user.json('sync', '--force')).failed.map(({ code, message }) => `${code} ${message}`).join();
    const first = [read(INDEX), read(`${INDEX}.sig`)];
    await publish('Two.');
    expect(await refusal()).toBe('');
    const lock = user.read('registry.lock.json');

    serveAs(read(INDEX).toString().replace('Two', 'Six'), read(`${INDEX}.sig`));
    expect(await refusal()).toMatch(/BAD_SIGNATURE.*altered/);
    serveAs(...first);
    expect(await refusal()).toMatch(/BAD_SIGNATURE.*older/);
    await publish('Three.', ['--sign', keyIn(author, 'other').file]);
    expect(await refusal()).toMatch(/BAD_SIGNATURE.*not in signedBy of team/);
    expect((await publish('Four.', [])).code).toBe(1);
    author.remove(`site${INDEX}.sig`);
    expect(await refusal()).toMatch(/BAD_SIGNATURE.*not signed/);
    expect(user.read('registry.lock.json')).toBe(lock);
  });

  test('no signature with a changed byte is taken', async () => {
    const { author, user, read } = await signedSite();
    const bytes = Buffer.from(
      read(`${INDEX}.sig`)
        .toString()
        .replace(/-----.*-----/g, ''),
      'base64',
    );
    const sources = await user.sources();
    await fc.assert(
      fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(7), async (at, bit) => {
        const changed = Buffer.from(bytes.with(at, bytes[at] ^ (1 << bit))).toString('base64');
        author.write({
          [`site${INDEX}.sig`]: `-----BEGIN SSH SIGNATURE-----\n${changed}\n-----END SSH SIGNATURE-----\n`,
        });
        expect((await sources.sync()).failed).toMatchObject([{ code: 'BAD_SIGNATURE' }]);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test("git's signed tags and commits verify, for that tag alone", async () => {
    const [keys, repo] = [sandbox(), repository({ 'skills/a/SKILL.md': skill('a') })];
    const [owner, stranger] = [keyIn(keys, 'owner'), keyIn(keys, 'stranger')];
    const signed = (key, ...args) =>
      git(repo.folder, '-c', 'gpg.format=ssh', '-c', `user.signingKey=${key.file}`, ...args);
    signed(owner, 'tag', '-s', '-m', 'One', 'v1.0.0');
    git(repo.folder, 'tag', 'v9.0.0', 'v1.0.0');
    git(repo.folder, 'tag', 'bare', 'HEAD');
    for (const [key, branch] of [
      [owner, 'good'],
      [stranger, 'foreign'],
    ]) {
      signed(key, 'commit', '-S', '--allow-empty', '-m', 'Signed');
      git(repo.folder, 'branch', branch);
    }
    const takes = async (ref) => {
      const box = sandbox({ 'registry.yaml': `policy:\n  signers: ["${owner.line}"]\n` });
      return (await box.run('add', `${repo.url}#${ref}`)).code === 0 && (await box.run('check')).code === 0;
    };
    const results = [];
    for (const ref of ['v1.0.0', '^1', 'good', 'v9.0.0', 'bare', 'foreign']) results.push(await takes(ref));
    expect(results).toEqual([true, true, true, false, false, false]);
  });
});
