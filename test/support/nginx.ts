import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { onTestFinished, vi } from 'vitest';

export const NGINX = ['/usr/sbin/nginx', '/usr/local/bin/nginx', '/opt/homebrew/bin/nginx'].find(existsSync);

/** Serves a sandbox's `site` folder. `server` and `http` are more directives for those blocks. */
export async function nginx(box, { server = '', http = '' } = {}) {
  const probe = createServer();
  await new Promise((resolve) => probe.listen(0, '127.0.0.1', resolve));
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((name) => `${name}_temp_path temp;`)
    .join(' ');
  const site = `server { listen 127.0.0.1:${port}; root "${box.path('site')}"; ${server} }`;
  box.write({
    '../nginx.conf': `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${temporary} ${http} ${site} }`,
  });
  const child = spawn(NGINX, ['-p', box.base, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: 'ignore' });
  onTestFinished(() => child.kill());
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(url), { timeout: 20_000 });
  return url;
}
