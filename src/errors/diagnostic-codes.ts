import type { ErrorCode } from './skillfold-error.js';

/** Faults in a file that its reader worked around. */
const REPAIR_CODES = [
  'encoding',
  'frontmatter-conflict',
  'frontmatter-duplicate',
  'frontmatter-fence',
  'frontmatter-key',
  'frontmatter-line',
  'frontmatter-value',
  'manifest-shape',
  'context-shape',
] as const;

/** The values of `error_type` in the docs index's error log. */
export type DocsProblemType =
  | 'database_failed'
  | 'database_insert_failed'
  | 'feature_not_found'
  | 'file_read_failed'
  | 'frontmatter_missing'
  | 'frontmatter_parse_failed'
  | 'invalid_category';

type Hyphenated<Code extends string> = Code extends `${infer First}_${infer Rest}`
  ? `${First}-${Hyphenated<Rest>}`
  : Code;

/** Programs branch on these, so none is ever renamed. */
export type DiagnosticCode =
  | (typeof REPAIR_CODES)[number]
  // A file that was skipped has the code of the error that reading it gave.
  | Lowercase<Hyphenated<ErrorCode>>
  // Items and the folders that hold them
  | 'body-too-long'
  | 'broken-link'
  | 'broken-reference'
  | 'missing-script'
  | 'placeholder'
  | 'takes-requests'
  | 'untestable'
  | 'compatibility-too-long'
  | 'description-missing'
  | 'description-too-long'
  | 'duplicate-id'
  | 'field-type'
  | 'invisible-unicode'
  | 'name-invalid'
  | 'name-mismatch'
  | 'name-missing'
  | 'left-out'
  | 'submodule'
  | 'nested-skill'
  | 'nothing-to-check'
  | 'plugin-name'
  | 'skill-file-case'
  | 'stray-skill-file'
  | 'strict-yaml'
  | 'unknown-key'
  // Agents and their activation
  | `${'skill' | 'template' | 'agent'}-${'missing' | 'ambiguous'}`
  | 'failed-context'
  | 'heavy-activation'
  | 'over-budget'
  | 'slow-context'
  | 'user-tier-only'
  // Settings, sources and publishing
  | 'cache-database'
  | 'dropped-copies'
  | 'external-plugins'
  | 'unlisted-items'
  | 'filter-ignored'
  | 'foreign-settings'
  | 'hidden-skills'
  | 'install-outdated'
  | 'lock-outdated'
  | 'missing-path'
  | 'outside-file'
  | 'renamed'
  | 'unknown-entry-type'
  | 'unknown-setting'
  | 'unmatched-filter'
  | 'update-shadowed'
  | 'user-setting'
  | 'baseline-source'
  | 'orphaned-copy'
  | 'hides-settings'
  | 'hostless-source'
  | 'invalid-entry'
  | 'archive-differs'
  | 'token-refused'
  | 'tag-moved'
  | 'range-replaced'
  | 'named-siblings'
  | 'listed-by-host'
  | 'long-file-name'
  // Hosts
  | 'dead-command'
  | 'dirs-not-kept'
  | 'edited-copy'
  | 'edits-backed-up'
  | 'possible-key'
  | 'private-skills'
  | 'name-changed'
  | 'plugin-renamed'
  | 'not-on-path'
  | 'own-entry'
  | 'floods-host'
  | 'shared-switch'
  | 'stale-copy'
  | 'unread-file'
  | 'unscanned-folder'
  // Workflows
  | 'broken-step-link'
  | 'duplicate-step'
  | 'other-workflow'
  | 'step-key'
  | 'step-too-large'
  | 'step-too-small'
  | 'unknown-step'
  | 'workflow-changed'
  // Project context
  | Hyphenated<DocsProblemType>
  | 'bolt-id'
  | 'config-created'
  | 'config-missing'
  | 'corrupt-file-kept'
  | 'gate-conflict'
  | 'git-unavailable'
  | 'intent-name'
  | 'legacy-file'
  | 'missing-context'
  | 'unfinished-status'
  | 'unit-name';

export function isRepair({ code }: { readonly code: DiagnosticCode }): boolean {
  return REPAIR_CODES.some((repair) => repair === code);
}

export function toDiagnosticCode(code: ErrorCode | DocsProblemType): DiagnosticCode {
  return code.toLowerCase().replaceAll('_', '-') as DiagnosticCode;
}
