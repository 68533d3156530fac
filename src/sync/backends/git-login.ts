import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_LIMITS } from '../../errors/limits.js';
import { runGit } from '../../fs/git.js';
import { gitRootOf } from '../../fs/paths.js';
import type { Workspace } from '../../workspace/workspace.js';

// git runs outside the project when it fetches a source, and so lacks the logins that depend on being inside.

const LOGIN_KEY = /^(?:credential\.|http\.|url\.|core\.sshcommand$)/;
const HEADER_KEY = /^http\.(?:(.+)\.)?extraheader$/;

interface GitSetting {
  readonly scope: string;
  readonly key: string;
  readonly value: string;
}

const known = new WeakMap<Workspace, Promise<Record<string, string>>>();

/** The variables that give git those settings. They stay off the command line, which others can read. */
export function loginVariables(workspace: Workspace): Promise<Record<string, string>> {
  const variables = known.get(workspace) ?? findLogins(workspace).then((settings) => asVariables(settings, workspace));
  known.set(workspace, variables);
  return variables;
}

async function findLogins(workspace: Workspace): Promise<GitSetting[]> {
  const repository = gitRootOf(workspace.root);
  if (repository === undefined) return [];
  const [inside, outside] = await Promise.all([listSettings(workspace, repository), listSettings(workspace)]);
  const isUsers = ({ scope }: GitSetting): boolean => scope === 'global' || scope === 'system';
  // What the user's own files add under `includeIf "gitdir:…"`.
  const conditional = inside.filter(
    (setting) =>
      isUsers(setting) && LOGIN_KEY.test(setting.key) && !outside.some((other) => isDeepStrictEqual(other, setting)),
  );
  // A CI's checkout leaves a header. It names no program, and one without an address goes only to the project's own server.
  const origin = /^https?:\/\/[^/]+/.exec(inside.findLast(({ key }) => key === 'remote.origin.url')?.value ?? '')?.[0];
  const headers = inside.flatMap((setting) => {
    const [match, url = origin] = HEADER_KEY.exec(setting.key) ?? [];
    return match && url && setting.scope === 'local' ? { ...setting, key: `http.${url}.extraheader` } : [];
  });
  return [...conditional, ...headers];
}

async function listSettings(workspace: Workspace, repository?: string): Promise<GitSetting[]> {
  const result = await runGit(['config', '--list', '--show-scope', '-z'], {
    ...workspace,
    repository,
    timeoutMs: 5000,
    maxOutputBytes: DEFAULT_LIMITS.itemBytes,
  });
  const entries = result.outcome === 'done' ? result.output.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g) : [];
  return [...entries].map(([, scope = '', key = '', value = 'true']) => ({ scope, key, value }));
}

function asVariables(settings: readonly GitSetting[], { variables }: Workspace): Record<string, string> {
  const earlier = Number(variables.GIT_CONFIG_COUNT) || 0;
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(earlier + settings.length)],
    ...settings.flatMap(({ key, value }, at) => [
      [`GIT_CONFIG_KEY_${earlier + at}`, key],
      [`GIT_CONFIG_VALUE_${earlier + at}`, value],
    ]),
  ]);
}
