import type { CommandListing, CommandTable } from './command.js';

function group(title: string, commands: Record<string, [string, CommandListing['load']]>): [string, CommandListing][] {
  return Object.entries(commands).map(([name, [summary, load]]) => [name, { group: title, summary, load }]);
}

export const COMMANDS: CommandTable = new Map([
  ...group('Set up', {
    init: ['Show what this project has, what it costs, and what to run next', () => import('./commands/init.js')],
    connect: [
      'Give your coding agent the skills: claude, codex, gemini and others',
      () => import('./commands/connect.js'),
    ],
    disconnect: ['Undo connect', () => import('./commands/disconnect.js')],
    doctor: ['Check the set-up, and say what to run next', () => import('./commands/doctor.js')],
    completion: ['Print a completion script for a shell', () => import('./commands/completion.js')],
  }),
  ...group('Get skills', {
    add: ['Install skills from a repository, a site or a folder', () => import('./commands/add.js')],
    remove: ['Remove a source, or one of its items', () => import('./commands/remove.js')],
    outdated: ["Show each source's current, wanted and latest version", () => import('./commands/outdated.js')],
    sync: ['Update the sources, and rewrite the lock', () => import('./commands/sync.js')],
    install: ['Install exactly what the lock pins, as after a clone', () => import('./commands/install.js')],
    diff: ['Show local edits and upstream changes', () => import('./commands/diff.js')],
    eject: ['Copy a synced item out, to edit it', () => import('./commands/eject.js')],
    disable: ['Leave items out, whatever their tier', () => import('./commands/disable.js')],
    enable: ['Undo disable', () => import('./commands/enable.js')],
  }),
  ...group('Look around', {
    list: ['List skills, agents, templates or workflows', () => import('./commands/list.js')],
    search: ['Find skills by keywords or by a whole task', () => import('./commands/search.js')],
    resolve: ['Show which item a name means, and what it hides', () => import('./commands/resolve.js')],
    stats: ['Show what skills cost, and which are used', () => import('./commands/stats.js')],
  }),
  ...group('Trust and share', {
    audit: ['Show what skills can do, before you trust them', () => import('./commands/audit.js')],
    verify: ['Check the installed files against the lock', () => import('./commands/verify.js')],
    check: ['Check everything that CI should, offline', () => import('./commands/check.js')],
    publish: ['Write a static site that others can add', () => import('./commands/publish.js')],
    'merge-lock': ['Resolve a git merge conflict in the lock', () => import('./commands/merge-lock.js')],
    cache: ['Show or prune the cache', () => import('./commands/cache.js')],
  }),
  ...group('Write your own', {
    'new': ['Create a skill, agent, template or workflow', () => import('./commands/new.js')],
    lint: ['Check skills, agents and workflows', () => import('./commands/lint.js')],
    test: ['Check that example requests find their skills', () => import('./commands/test.js')],
  }),
  ...group('Give an agent context', {
    activate: ["Print an agent's whole context", () => import('./commands/activate.js')],
    catalog: ['Print names and descriptions, within a budget (L1)', () => import('./commands/catalog.js')],
    suggest: ['Print the few descriptions that may fit a request (L1)', () => import('./commands/suggest.js')],
    load: ["Print skills' instructions (L2)", () => import('./commands/load.js')],
    read: ['Print one file of a skill, or one section (L3)', () => import('./commands/read.js')],
    template: ['Render a template', () => import('./commands/template.js')],
    workflow: ['Run a workflow, one step at a time', () => import('./commands/workflow.js')],
    handoff: ['Pass phases, notes and gates between agents', () => import('./commands/handoff.js')],
  }),
  ...group("Read the project's state", {
    status: ['Show the branch, changes, commits and current story', () => import('./commands/status.js')],
    greet: ["Print an agent's greeting (AIOS)", () => import('./commands/greet.js')],
    'memory-bank': [
      "Print the project's phase, and a role's artifacts (specs.md)",
      () => import('./commands/memory-bank.js'),
    ],
    docs: ["Find and print the project's documents (CADI)", () => import('./commands/docs.js')],
  }),
  ...group('For hosts to run', {
    mcp: ['Serve the registry over stdio', () => import('./commands/mcp.js')],
    hook: ["Answer one of a host's hooks", () => import('./commands/hook.js')],
  }),
]);
