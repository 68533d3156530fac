import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar/header';
import { onTestFinished } from 'vitest';
import yazl from 'yazl';
import { needGit } from './needs.js';
import { temporaryFolder, writeFiles } from './sandbox.js';

export const INDEX = '/.well-known/agent-skills/index.json';
export const sha256 = (content) => createHash('sha256').update(content).digest('hex');

/** A loopback server. A route is a body, served with an ETag, or a function that answers by itself. */
export async function serve(routes = {}) {
  const server = { routes, log: [], connections: 0, etagOf: (body) => `"${sha256(body).slice(0, 16)}"`, url: '' };
  const http = createServer((request, response) => {
    response.on('finish', () => {
      entry.status = response.statusCode;
    });
    const entry = { path: request.url, headers: request.headers, status: 0 };
    server.log.push(entry);
    const route = server.routes[request.url];
    if (typeof route === 'function') return route(response, request);
    if (route === undefined) return response.writeHead(404).end();
    const etag = server.etagOf(route);
    if (etag && request.headers['if-none-match'] === etag) return response.writeHead(304, { etag }).end();
    response.writeHead(200, etag ? { etag } : {}).end(route);
  });
  http.on('connection', () => server.connections++);
  await new Promise((resolve) => http.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    http.closeAllConnections();
    http.close();
  });
  server.url = `http://127.0.0.1:${http.address().port}`;
  /** The requests since the last call, as `200 /path`. */
  server.requests = () => server.log.splice(0).map(({ status, path }) => `${status} ${path}`);
  return server;
}

/** An entry is content, or a tar header with `content`. A name that ends in .sh is executable. */
export function tarball(entries, prefix = '') {
  const blocks = Object.entries(entries).flatMap(([name, entry]) => {
    const { content = '', ...fields } =
      typeof entry === 'string' || Buffer.isBuffer(entry) ? { content: entry } : entry;
    const bytes = Buffer.from(content);
    const header = Buffer.alloc(512);
    const mode = name.endsWith('.sh') ? 0o755 : 0o644;
    new Header({ path: prefix + name, type: 'File', size: bytes.length, mode, mtime: new Date(0), ...fields }).encode(
      header,
    );
    return [header, bytes, Buffer.alloc((512 - (bytes.length % 512)) % 512)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

export function zip(files) {
  const archive = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files)) {
    archive.addBuffer(Buffer.from(content), name, { mode: name.endsWith('.sh') ? 0o100755 : 0o100644 });
  }
  archive.end();
  return buffer(archive.outputStream);
}

/** A v0.2 site. A skill is the text of its SKILL.md, an object of files, or a ready archive. Old artifacts stay. */
export async function site(skills) {
  const server = await serve();
  server.publish = (current) => {
    const entries = Object.entries(current).map(([name, content]) => {
      const body = typeof content === 'string' || Buffer.isBuffer(content) ? content : tarball(content);
      const url = `/files/${sha256(body)}`;
      server.routes[url] = body;
      return {
        name,
        description: name,
        type: typeof content === 'string' ? 'skill-md' : 'archive',
        url,
        digest: `sha256:${sha256(body)}`,
      };
    });
    server.routes[INDEX] = JSON.stringify({
      $schema: 'https://schemas.agentskills.io/discovery/0.2.0/schema.json',
      skills: entries,
    });
    return entries;
  };
  server.publish(skills);
  return server;
}

/**
 * GitHub's API over a real repository, as acme/kit. Like GitHub's, its tarballs come from `git archive`, and a private
 * repository is not found without its token. `enterprise` puts it below /api/v3.
 */
export async function githubOver(repo, { token = '', enterprise = false } = {}) {
  const base = enterprise ? '/api/v3' : '';
  const downloads = await serve(
    new Proxy(
      {},
      {
        get: (_, path) =>
          execFileSync('git', ['archive', '--format=tar.gz', '--prefix=acme-kit/', String(path).slice(1)], {
            cwd: repo.folder,
          }),
      },
    ),
  );
  const answer = (response, { url, headers: { authorization } }) => {
    const refuse = (status, message) => response.writeHead(status).end(JSON.stringify({ message }));
    const [, name, action, rest] = /^\/repos\/acme\/(\w+)\/(\w+)\/?(.*)/.exec(url.slice(base.length)) ?? [];
    if (authorization && authorization !== `Bearer ${token}`) return refuse(401, 'Bad credentials');
    if (name === 'renamed') return response.writeHead(301, { location: url.replace('renamed', 'kit') }).end();
    if (name !== 'kit' || (token && !authorization)) return refuse(404, 'Not Found');
    const commitOf = (ref) => git(repo.folder, 'rev-parse', '--verify', `${ref}^{commit}`);
    const tags = () =>
      git(repo.folder, 'tag')
        .split('\n')
        .filter(Boolean)
        .map((tag) => ({ name: tag, commit: { sha: commitOf(tag) } }));
    try {
      if (action === 'tarball')
        return response.writeHead(302, { location: `${downloads.url}/${commitOf(rest)}` }).end();
      return response.end(action === 'tags' ? JSON.stringify(tags()) : commitOf(decodeURIComponent(rest)));
    } catch {
      return refuse(action === 'tarball' ? 404 : 422, 'No commit found');
    }
  };
  const api = await serve(new Proxy({}, { get: () => answer }));
  return Object.assign(api, { downloads, host: new URL(api.url).host, env: { GITHUB_API_URL: api.url + base } });
}

/** GitHub's API for acme/kit, with tarballs on another origin as in life. */
export async function github(files) {
  const [api, downloads] = [await serve(), await serve()];
  api.push = (current, ref = 'HEAD') => {
    const commit = sha256(JSON.stringify(current)).slice(0, 40);
    api.routes[`/repos/acme/kit/commits/${ref}`] = commit;
    api.routes[`/repos/acme/kit/tarball/${commit}`] = (response) =>
      response.writeHead(302, { location: `${downloads.url}/${commit}` }).end();
    downloads.routes[`/${commit}`] = tarball(current, `acme-kit-${commit.slice(0, 7)}/`);
    return commit;
  };
  api.routes['/repos/acme/kit/tags?per_page=100&page=1'] = '[]';
  api.push(files);
  return Object.assign(api, { downloads, env: { GITHUB_API_URL: api.url } });
}

export function git(folder, ...args) {
  needGit();
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'init.defaultBranch=main'];
  return execFileSync('git', [...identity, ...args], { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function repository(files) {
  const folder = temporaryFolder();
  const commit = (changes) => {
    writeFiles(folder, changes);
    git(folder, 'add', '-A');
    git(folder, 'commit', '-m', 'Change');
    return git(folder, 'rev-parse', 'HEAD');
  };
  git(folder, 'init');
  return { folder, commit, first: commit(files), url: `git+${pathToFileURL(folder)}` };
}
