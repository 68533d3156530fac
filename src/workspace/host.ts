import type { Environment } from './environment.js';

// What a row of the host table can say. The rows are in host-table.ts.

/** An agent that keeps skills of its own, in `skills` under its project and user folders. It can take an export. */
export interface SkillFolders {
  readonly projectFolder: string;
  readonly userFolder: (environment: Environment) => string;
  /** It prefers skills in the shared folder to those in its own. */
  readonly prefersShared?: boolean;
  /** Files in a project that show it in use, beside its MCP file. */
  readonly signs?: readonly string[];
}

/** An agent that can be connected. */
export interface Host extends SkillFolders {
  /** Paths are relative to the project root. */
  readonly projectMcp: McpFile;
  /** Paths are relative to the user folder. */
  readonly userMcp: (environment: Environment) => McpFile;
  /** An editor that shares its folders, and is connected with it in a project. */
  readonly editor?: 'vscode';
  /** How it names itself to a server, where it also starts the servers of other hosts. */
  readonly clientName?: string;
  /** What it fills with the project's path in a server's arguments, where it may start a server elsewhere. */
  readonly projectPlaceholder?: string;
  /** The variable in which it gives a server the project's path. */
  readonly projectVariable?: string;
  /** What it puts before the names of our tools. */
  readonly toolPrefix: string;
  /** What our tools' definitions cost in its requests. */
  readonly toolTokens: number;
  /** It cuts a tool's result that is longer than this. */
  readonly maxResultBytes?: number;
  /** `server`: it keeps a server's instructions in every request, so the catalog goes there. */
  readonly catalogBy: 'hook' | 'server';
  /** It cuts a server's instructions, and each tool's description, at 2 KB. */
  readonly cutsInstructions?: boolean;
  /** The list in its hook files that names the tools which need no approval. */
  readonly allowList?: readonly string[];
  readonly listing: Listing;
  readonly hooks?: Hooks;
  /** It takes commands as files in `commands`, and gives them all that it gives a skill. */
  readonly hasCommandFiles?: boolean;
  /** Commands of its own, which no skill may take over. */
  readonly ownCommands?: readonly string[];
  /** The form of its sub-agents' files in `agents`. */
  readonly agentFormat?: 'claude' | 'codex' | 'copilot' | 'gemini';
  /** What is left for the user to do in the host. */
  readonly trustStep?: string;
}

/** Where a host keeps its MCP servers. The file's extension gives its format. */
export interface McpFile {
  /** Of several, the first that exists; else the first. */
  readonly paths: readonly string[];
  /** The key that holds the servers by name. */
  readonly key: string;
  /** What an entry needs beside its command. */
  readonly fields?: Readonly<Record<string, unknown>>;
  /** `command` is one list of words, with no `args` beside it. */
  readonly joinsWords?: boolean;
  /** It approves only whole servers, so the tools that write get a server of their own. */
  readonly trustsWholeServers?: boolean;
}

/** How a host finds skills by itself, and shows them to its model. */
export interface Listing {
  /** The other folders whose `skills` it reads, in a project and in the home folder. */
  readonly alsoReads: { readonly project: readonly string[]; readonly home: readonly string[] };
  readonly isRecursive: boolean;
  /** Patterns, from its own folder, of more folders that it lists. They are no roots of ours. */
  readonly unscanned?: readonly string[];
  /** The list in its MCP file that names such folders. */
  readonly pathsKey?: readonly string[];
  /** It has the skills and agents of Claude Code's plugins. */
  readonly hasPlugins?: boolean;
  /** It keeps a skill with `disable-model-invocation` from its model. */
  readonly hidesHidden: boolean;
  readonly givesDescriptions: boolean;
  /** What it adds to each name and description. */
  readonly tokensPerSkill: number;
  /** Past this it shortens the list; with `drops`, in the end by leaving skills out. */
  readonly maxTokens?: number;
  readonly drops?: boolean;
  /** Its tool for loading a skill, where that does more than ours. */
  readonly tool?: string;
  /** The mark before a name that makes it load one of its own skills, before any hook runs. */
  readonly typedWith?: '/' | '$';
  readonly switch?: ListingSwitch;
}

/** How the listing is switched off. */
export type ListingSwitch =
  /** A key in the MCP file. */
  | { readonly by: 'setting'; readonly keys: readonly string[]; readonly value: false }
  /** A key in the user's own hook file, with a value that leaves the names and nothing else. */
  | { readonly by: 'budget'; readonly keys: readonly string[]; readonly value: number }
  /** A list of folders to pass over, in a file of the user folder. */
  | { readonly by: 'folders'; readonly keys: readonly string[]; readonly file: string }
  /** Our plugin does it on each start. */
  | { readonly by: 'plugin' };

/** `start` is a session's start, `agent` a sub-agent's, and `tool` the end of a call of one of our tools. */
export type HookKind = 'start' | 'prompt' | 'agent' | 'tool' | 'compacting' | 'config';

interface Hooks {
  /** In the project's folder or the user's. */
  readonly file: string;
  /** A project's file that is not committed. Only that one is read when the host starts in a sub-folder. */
  readonly localFile?: string;
  /** Entries lie in groups by matcher, or in one flat list for each event. A plugin is a whole file of ours. */
  readonly form: 'grouped' | 'flat' | 'plugin';
  readonly events: Readonly<Partial<Record<HookKind, { readonly name: string; readonly matcher?: string }>>>;
  /** What an entry needs beside its command. */
  readonly fields?: Readonly<Record<string, unknown>>;
  /** The longest answer that it passes on whole. */
  readonly maxCharacters: number;
  /** It escapes `<` and `>` in an answer. */
  readonly escapesTags?: boolean;
  /** It tells its model not to follow what a server's tool returns. */
  readonly distrustsResults?: boolean;
  /** No event tells of a compaction. */
  readonly compactsSilently?: boolean;
  /** The hook of a session's start runs at the same time as that of its first prompt. */
  readonly startsWithPrompt?: boolean;
}
