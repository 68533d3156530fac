import { basename, dirname, extname } from 'node:path';
import { checkChoice } from '../errors/skillfold-error.js';
import { starterAgent, starterSkill, starterTemplate, starterWorkflow } from './starters.js';

export type Kind = 'skill' | 'agent' | 'template' | 'workflow';

/** What sets one kind of item apart. A new kind is a row here, and a describer in describe.ts. */
interface KindRule {
  /** The folder that holds items of this kind, and their field in a site's index. */
  readonly folder: string;
  /** Whether a file is an item's main file. `folders` lie between it and its plugin or root. */
  readonly isMainFile: (name: string, folders: readonly string[]) => boolean;
  /** Whether the files around this main file belong to the item. */
  readonly ownsFolder: (path: string) => boolean;
  /** What the main file is called once the item has a folder of its own. Without this, it never has one. */
  readonly nameInFolder?: (name: string) => string;
  /** Its items may lie at any depth below its folder. */
  readonly isDeep?: boolean;
  /** The main file that `new` writes. `scalar` is the name as YAML. */
  readonly starter: { readonly extension: string; readonly text: (name: string, scalar: string) => string };
}

/** In the order in which a file is tried against them. */
const RULES = {
  skill: {
    folder: 'skills',
    isMainFile: isSkillFile,
    // A plugin's command is a skill too, and is only one file.
    ownsFolder: (path) => isSkillFile(basename(path)),
    nameInFolder: () => SKILL_FILE,
    starter: { extension: '.md', text: starterSkill },
  },
  agent: {
    folder: 'agents',
    isMainFile: (name, folders) =>
      isMarkdown(name) &&
      !['templates', 'workflows'].includes(folders[0] ?? '') &&
      AGENTS_FOLDER.test(`${folders.join('/')}/`),
    ownsFolder: () => false,
    isDeep: true,
    starter: { extension: '.md', text: starterAgent },
  },
  template: {
    folder: 'templates',
    isMainFile: (name, folders) =>
      folders.length === 1 && folders[0] === 'templates' && isMarkdown(name) && !isReadme(name),
    ownsFolder: () => false,
    starter: { extension: '.md', text: starterTemplate },
  },
  workflow: {
    folder: 'workflows',
    isMainFile: (name, folders) =>
      folders[0] === 'workflows' &&
      (isWorkflowEntry(name) || (folders.length === 1 && /\.(?:md|ya?ml)$/i.test(name) && !isReadme(name))),
    ownsFolder: (path) => basename(dirname(path)) !== 'workflows',
    nameInFolder: (name) => (isWorkflowEntry(name) ? name : `workflow${extname(name)}`),
    isDeep: true,
    starter: { extension: '.yaml', text: starterWorkflow },
  },
} satisfies Record<Kind, KindRule>;
export const KINDS = Object.keys(RULES) as readonly Kind[];
export const SKILL_FILE = 'SKILL.md';

/** OpenCode spells it in the singular. */
const AGENTS_FOLDER = /(?:^|\/)(?:agents|\.opencode\/agent)\//;

export function ruleOf(kind: Kind): KindRule {
  return RULES[kind];
}

/** Where an item called `name` goes, from the folder of its tier or source, and with `/`. */
export function mainFileFor(kind: Kind, name: string, extension: string): string {
  const { folder, nameInFolder } = ruleOf(kind);
  return nameInFolder ? `${folder}/${name}/${nameInFolder(`main${extension}`)}` : `${folder}/${name}${extension}`;
}

/** Takes the plural too, since that is what the folders are called. */
export function checkKind(written = 'skill'): Kind {
  return checkChoice(kindOfFolder(written) ?? written, KINDS, 'kind of item');
}

export function kindOfFolder(name: string): Kind | undefined {
  return KINDS.find((kind) => RULES[kind].folder === name);
}

export function isSkillFile(name: string): boolean {
  return name.length === SKILL_FILE.length && name.toLowerCase() === 'skill.md';
}

export function isWorkflowEntry(name: string): boolean {
  return /^workflow(?:(?:-.+)?\.md|\.ya?ml)$/i.test(name);
}

export function isMarkdown(name: string): boolean {
  return /\.md$/i.test(name);
}

export function isReadme(name: string): boolean {
  return /^readme\./i.test(name);
}
