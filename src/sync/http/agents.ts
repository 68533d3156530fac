import { readFileSync } from 'node:fs';
import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { rootCertificates } from 'node:tls';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { isFile } from '../../fs/paths.js';
import { proxyFor } from './proxy.js';

const KEEP_ALIVE = { keepAlive: true };

/** Keep-alive HTTP agents, which connect directly or through the proxy set in HTTPS_PROXY and similar variables. */
export class Agents {
  private readonly agents = new Map<string, Promise<HttpAgent>>();

  for(url: URL): Promise<HttpAgent> {
    const proxy = proxyFor(url);
    const key = url.protocol + proxy;
    const agent = this.agents.get(key) ?? createAgent(url.protocol === 'https:', proxy).then(trustingCertificateFile);
    this.agents.set(key, agent);
    return agent;
  }

  async close(): Promise<void> {
    for (const agent of await Promise.allSettled(this.agents.values()))
      if (agent.status === 'fulfilled') agent.value.destroy();
  }
}

async function createAgent(isSecure: boolean, proxy: string): Promise<HttpAgent> {
  if (proxy === '') return new (isSecure ? HttpsAgent : HttpAgent)(KEEP_ALIVE);
  if (!/^https?:/.test(proxy) || !URL.canParse(proxy)) {
    throw new SkillfoldError('NETWORK', 'the proxy in the environment is not an http or https URL', {
      hint: 'Correct HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or list the host in NO_PROXY.',
    });
  }
  if (isSecure) return new (await import('./tunnel-agent.js')).TunnelAgent(proxy, KEEP_ALIVE);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, KEEP_ALIVE);
}

/** curl trusts the authorities in SSL_CERT_FILE, and Node does not. Naming any replaces Node's own, so those are repeated. */
function trustingCertificateFile(agent: HttpAgent): HttpAgent {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  if (!SSL_CERT_FILE || !isFile(SSL_CERT_FILE)) return agent;
  const files = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS ?? ''].filter(isFile).map((file) => readFileSync(file, 'utf8'));
  Object.assign((agent as HttpsAgent).options, { ca: [...rootCertificates, ...files] });
  return agent;
}
