import { dirname } from 'node:path';
import * as z from 'zod';
import type { StampRecorder } from '../cache/stamps.js';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { hasCode } from '../errors/skillfold-error.js';
import { realPathOrUndefined } from '../fs/paths.js';
import { readText } from '../fs/read-file.js';
import { ConfigText } from '../text/edit/config-text.js';
import { groupBy, unique } from '../util/collections.js';
import { resolveSetting } from '../workspace/environment.js';
import type { HostName } from '../workspace/host-table.js';
import type { Workspace } from '../workspace/workspace.js';
import { readClaudeRules } from './claude/read-rules.js';
import { type OptOuts, type SkillRule, settingsGuard } from './rule.js';

type Reader = (config: ConfigText, workspace: Workspace) => SkillRule[];

const codexSchema = z
  .array(
    z.object({ enabled: z.boolean(), path: z.string().optional(), name: z.string().optional() }).nullable().catch(null),
  )
  .catch([]);
const namesSchema = z.array(z.string().catch('')).catch([]);
const permissionsSchema = z
  .union([z.string().transform((action) => ({ '*': action })), z.record(z.string(), z.unknown())])
  .catch({});

const READERS: Readonly<Partial<Record<HostName, Reader>>> = {
  claude: readClaudeRules,
  codex: (config, { home }) =>
    codexSchema.parse(config.get(['skills', 'config'])).flatMap((entry): SkillRule[] => {
      const state = entry?.enabled ? 'on' : 'off';
      if (entry?.path === undefined) return entry?.name === undefined ? [] : [{ by: 'name', value: entry.name, state }];
      const path = resolveSetting(dirname(config.path), entry.path, home);
      return unique([path, realPathOrUndefined(path) ?? path]).map((value) => ({ by: 'path', value, state }));
    }),
  gemini: (config) => switchedOff(config.get(['skills', 'disabled'])),
  copilot: (config) => switchedOff(config.get(['disabledSkills'])),
  opencode: (config) =>
    Object.entries(permissionsSchema.parse(config.get(['permission', 'skill']))).map(([value, action]) => ({
      by: 'name',
      value,
      state: action === 'deny' ? 'off' : 'on',
    })),
};

export function readOptOuts(
  files: readonly { host: HostName; path: string }[],
  workspace: Workspace,
  recorder: StampRecorder,
): OptOuts {
  const diagnostics: Diagnostic[] = [];
  const read = ({ host, path }: (typeof files)[number]): SkillRule[] => {
    recorder.observe(path);
    try {
      const config = new ConfigText(path, readText(path, settingsGuard(path, workspace.guard), 'fileBytes').text);
      return (READERS[host]?.(config, workspace) ?? []).map((rule) =>
        rule.by === 'name' ? { ...rule, value: rule.value.toLowerCase() } : rule,
      );
    } catch (error) {
      if (hasCode(error, 'IO_ERROR')) recorder.markIncomplete();
      diagnostics.push({
        ...skippedFile(path, error),
        severity: 'warning',
        hint: 'Until it is corrected, skills that it switches off are offered.',
      });
      return [];
    }
  };
  const hosts = [...groupBy(files, ({ host }) => host).values()].map((group) => group.flatMap(read));
  return { hosts: hosts.filter((rules) => rules.some(({ state }) => state !== 'on')), diagnostics };
}

function switchedOff(names: unknown): SkillRule[] {
  return namesSchema.parse(names).map((value) => ({ by: 'name', value, state: 'off' }));
}
