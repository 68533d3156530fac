import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { flag, text, textList } from '../../text/schemas.js';
import { readProjectFile } from '../project-file.js';
import type { ProvidedFile } from '../provider.js';
import type { AiosFiles } from './aios-files.js';

export interface AgentConfig {
  /** The sections of core-config.yaml that the agent needs. */
  readonly config: Readonly<Record<string, unknown>>;
  /** Files marked `lazy` are listed without their text. */
  readonly files: readonly ProvidedFile[];
}

const fileSchema = z.preprocess(
  (entry) => (typeof entry === 'string' ? { path: entry } : entry),
  z.object({ path: text, lazy: flag.catch(false) }),
);
const needsSchema = z.object({
  config_sections: textList.catch([]),
  files_loaded: z.array(fileSchema.nullable().catch(null)).catch([]),
});
const requirementsSchema = z.object({ agents: z.record(z.string(), needsSchema.nullable().catch(null)).nullish() });

export async function readAgentConfig(
  aios: AiosFiles,
  id: string,
  coreConfig: Readonly<Record<string, unknown>>,
): Promise<AgentConfig> {
  const agents = new Map(
    Object.entries(
      (await aios.read(aios.core('data/agent-config-requirements.yaml'), requirementsSchema))?.agents ?? {},
    ),
  );
  const { config_sections: sections = [], files_loaded: wanted = [] } = agents.get(id) ?? agents.get('default') ?? {};
  const guard = aios.workspace.guard.metered(`the list of ${id}`, 'fileBytes');
  const files = wanted.flatMap((entry): ProvidedFile[] => {
    const path = join(aios.workspace.root, entry?.path ?? '');
    if (!entry || (entry.lazy && !existsSync(path))) return [];
    try {
      const file = readProjectFile(aios.workspace, entry.path, guard);
      return [entry.lazy ? { ...file, text: null } : file];
    } catch (error) {
      aios.warn(path, error);
      return [];
    }
  });
  return { config: Object.fromEntries(Object.entries(coreConfig).filter(([key]) => sections.includes(key))), files };
}
