import { BlockList, isIP } from 'node:net';

/** The proxy for a URL, by the rules of curl and git. Empty for a direct connection. */
export function proxyFor(url: URL): string {
  const read = (name: string): string => process.env[name] || process.env[name.toUpperCase()] || '';
  const proxy = read(`${url.protocol.slice(0, -1)}_proxy`) || read('all_proxy');
  const exceptions = read('no_proxy')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (proxy === '' || exceptions.some((exception) => covers(exception, url))) return '';
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** A name covers its subdomains, and a range its addresses. */
function covers(exception: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  const [network = '', bits] = exception.split('/');
  if (bits !== undefined) return isInRange(host, network, Number(bits));
  const [, written = exception, port] = isIP(exception) ? [] : (/^(.*):(\d+)$/.exec(exception) ?? []);
  const name = written.replace(/^\*?\.|^\[|\]$|\.$/g, '');
  const isSamePort = port === undefined || port === (url.port || (url.protocol === 'https:' ? '443' : '80'));
  return exception === '*' || (isSamePort && (host === name || (!isIP(host) && host.endsWith(`.${name}`))));
}

function isInRange(address: string, network: string, bits: number): boolean {
  const family = isIP(network) === 6 ? 'ipv6' : 'ipv4';
  try {
    const range = new BlockList();
    range.addSubnet(network, bits, family);
    return range.check(address, family);
  } catch {
    return false;
  }
}
