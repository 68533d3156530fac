import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { getProxyForUrl } from 'proxy-from-env';
import { SkillfoldError } from '../../errors/skillfold-error.js';

const KEEP_ALIVE = { keepAlive: true };

/** Keep-alive HTTP agents, which connect directly or through the proxy set in HTTPS_PROXY and similar variables. */
export class Agents {
  private readonly agents = new Map<string, Promise<HttpAgent>>();

  for(url: URL): Promise<HttpAgent> {
    const proxy = getProxyForUrl(url.href);
    const key = url.protocol + proxy;
    const agent = this.agents.get(key) ?? createAgent(url.protocol === 'https:', proxy);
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
  if (isSecure) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, KEEP_ALIVE);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, KEEP_ALIVE);
}
