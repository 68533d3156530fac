/** What `audit` reports, and what a policy can deny. Each has what one of them is called, and the title of all. */
export const FACTS = {
  'pipe-to-shell': ['download piped to a shell', 'Downloads piped to a shell'],
  'invisible-text': ['run of invisible characters', 'Invisible characters'],
  'encoded-blob': ['encoded blob', 'Long encoded blobs'],
  'embedded-key': ['embedded key', 'Embedded keys'],
  binary: ['binary', 'Binaries and archives'],
  hook: ['hook', 'Hooks'],
  'mcp-server': ['MCP server', 'MCP servers'],
  'load-command': ['command run on load', 'Commands that a host runs on load'],
  'allowed-tools': ['pre-approved tool', 'Pre-approved tools'],
  'hidden-comment': ['hidden comment', 'Comments that a rendered page hides'],
  'credential-file': ['credential file', 'Credential files named'],
  'secret-variable': ['secret variable', 'Secret variables named'],
  script: ['script', 'Scripts'],
  host: ['host', 'Network hosts contacted'],
} as const;

export type FactKind = keyof typeof FACTS;
export const FACT_KINDS = Object.keys(FACTS) as FactKind[];

/** Few harmless skills have one of these, so each is shown in full. */
export const RARE_KINDS: readonly FactKind[] = ['pipe-to-shell', 'invisible-text', 'encoded-blob', 'embedded-key'];
