import { isLoopback } from '../util/urls.js';
import type { Environment } from '../workspace/environment.js';
import { PUBLIC_GITHUB } from './spec.js';

// github.com and each Enterprise host are separate namespaces, with separate tokens.

const PUBLIC_API = 'https://api.github.com';

/** The Enterprise host whose API the environment names. */
export function enterpriseOf(environment: Environment): { host: string; api: string } | undefined {
  const [api = ''] = namedApis(environment);
  const host = enterpriseHostOf(api);
  return host === undefined ? undefined : { host, api };
}

/** `isOwn`: the environment's token is for this API. A cloned registry.yaml must not be able to say where that goes. */
export function githubOf(
  written: string | undefined,
  environment: Environment,
): { host: string; api: string; isOwn: boolean } {
  const apis = namedApis(environment);
  const host = written ?? enterpriseOf(environment)?.host ?? PUBLIC_GITHUB;
  const named = apis.find((api) => (enterpriseHostOf(api) ?? PUBLIC_GITHUB) === host);
  if (named) return { host, api: named, isOwn: true };
  if (host === PUBLIC_GITHUB) return { host, api: PUBLIC_API, isOwn: apis.length === 0 };
  const scheme = URL.canParse(`https://${host}`) && isLoopback(new URL(`https://${host}`)) ? 'http' : 'https';
  return { host, api: host.endsWith('.ghe.com') ? `https://api.${host}` : `${scheme}://${host}/api/v3`, isOwn: false };
}

function namedApis({ variables }: Environment): string[] {
  return [variables.SKILLFOLD_GITHUB_API, variables.GITHUB_API_URL].flatMap((api) =>
    api ? api.replace(/\/$/, '') : [],
  );
}

/** An address of any other form is github.com's, or stands in for it. */
function enterpriseHostOf(api: string): string | undefined {
  if (!URL.canParse(api)) return undefined;
  const { host, pathname } = new URL(api);
  // A host with no dot would read as an owner.
  return pathname.endsWith('/api/v3') ? host.replace(/^[^.:]+$/, '$&:443') : /^api\.(.+\.ghe\.com)$/.exec(host)?.[1];
}
