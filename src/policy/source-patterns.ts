import { posix } from 'node:path';
import { decodePath, toPosix } from '../fs/paths.js';
import { matchesWildcards } from '../items/filter.js';
import { githubOf } from '../sources/github-hosts.js';
import type { SourceSpec } from '../sources/spec.js';
import type { Environment } from '../workspace/environment.js';
import { resolveSetting } from '../workspace/environment.js';

/** A pattern allows all below the place that it names, however either is spelt. In a host, `*` stays within the host. */
export function allowsSource(pattern: string, base: string, spec: SourceSpec, environment: Environment): boolean {
  if (pattern === '*') return true;
  if (spec.type === 'folder')
    return (
      /^[.~/]|^[a-z]:[/\\]/i.test(pattern) &&
      coversPath(toPosix(resolveSetting(base, pattern, environment.home)), toPosix(spec.path))
    );
  const address =
    spec.type === 'github'
      ? `https://${githubOf(spec.host, environment).host}/${spec.repository}`
      : resolved(asUrl(spec.url, environment));
  const [wanted, actual] = [partsOf(asUrl(pattern.replace(/#.*/, ''), environment)), partsOf(address)];
  const path = 'path' in spec ? `${actual.path}/${spec.path}` : actual.path;
  return (
    matchesWildcards(wanted.scheme, actual.scheme) &&
    matchesWildcards(wanted.host, actual.host) &&
    coversPath(wanted.path.toLowerCase(), path.toLowerCase())
  );
}

function coversPath(pattern: string, path: string): boolean {
  return matchesWildcards(pattern, path) || matchesWildcards(`${pattern}/*`, path);
}

function asUrl(written: string, environment: Environment): string {
  const text = written.replace(/^git\+/, '');
  if (text.includes('://')) return text;
  const place = text.replace(/^github:/, '');
  if (place === text && /^[^/]+:(?!\d+(?:\/|$))/.test(text)) return `ssh://${text.replace(/:\/?/, '/')}`;
  return /^[^/]*[.:]/.test(place) ? `https://${place}` : `https://${githubOf(undefined, environment).host}/${place}`;
}

/** A server follows `..`, so it is followed before the comparison too. */
function resolved(url: string): string {
  if (!URL.canParse(url)) return '';
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${posix.normalize(decodePath(pathname).replaceAll('\\', '/'))}`;
}

function partsOf(url: string): { scheme: string; host: string; path: string } {
  const [, scheme = '', host = '', path = ''] = /^([^:]*):\/\/(?:[^/]*@)?([^/]*)([^?]*)/.exec(url) ?? [];
  return {
    scheme: scheme.toLowerCase(),
    host: host.toLowerCase(),
    path: path.replace(/\/$/, '').replace(/\.git$/, ''),
  };
}
