import type { CommandListing, CommandTable } from './command.js';

function group(title: string, commands: Record<string, [string, CommandListing['load']]>): [string, CommandListing][] {
  return Object.entries(commands).map(([name, [summary, load]]) => [name, { group: title, summary, load }]);
}

export const COMMANDS: CommandTable = new Map([
  ...group('Give an agent context', {
    activate: ["Print an agent's whole context", () => import('./commands/activate.js')],
    catalog: ['Print names and descriptions, within a budget (L1)', () => import('./commands/catalog.js')],
    suggest: ['Print the few descriptions that may fit a request (L1)', () => import('./commands/suggest.js')],
    load: ["Print skills' instructions (L2)", () => import('./commands/load.js')],
    read: ['Print one file of a skill, or one section (L3)', () => import('./commands/read.js')],
    template: ['Render a template', () => import('./commands/template.js')],
  }),
  ...group('Know the project', {
    greet: ["Print an agent's greeting", () => import('./commands/greet.js')],
    'memory-bank': ["Print the project's phase, and a role's artifacts", () => import('./commands/memory-bank.js')],
    docs: ["Find and print the project's documents", () => import('./commands/docs.js')],
    status: ['Show the branch, changes, commits and current story', () => import('./commands/status.js')],
  }),
  ...group('Work in steps', {
    workflow: ['Run a workflow, one step at a time', () => import('./commands/workflow.js')],
    handoff: ['Pass phases, notes and gates between agents', () => import('./commands/handoff.js')],
  }),
  ...group('Look around', {
    list: ['List skills, agents, templates or workflows', () => import('./commands/list.js')],
    search: ['Find skills by keywords or by a whole task', () => import('./commands/search.js')],
    resolve: ['Show which item a name means, and what it hides', () => import('./commands/resolve.js')],
    stats: ['Show where the context goes', () => import('./commands/stats.js')],
  }),
  ...group('Share and sync', {
    audit: ['Show what skills can do, before you trust them', () => import('./commands/audit.js')],
    add: ['Add a source, and install it', () => import('./commands/add.js')],
    remove: ['Remove a source, or one of its items', () => import('./commands/remove.js')],
    outdated: ["Show each source's current, wanted and latest version", () => import('./commands/outdated.js')],
    sync: ['Update from the sources, and rewrite the lock', () => import('./commands/sync.js')],
    install: ['Install exactly what the lock pins', () => import('./commands/install.js')],
    'merge-lock': ['Resolve a git merge conflict in the lock', () => import('./commands/merge-lock.js')],
    verify: ['Check the installed files against the lock', () => import('./commands/verify.js')],
    diff: ['Show local edits and upstream changes', () => import('./commands/diff.js')],
    eject: ['Copy a synced item out, to edit it', () => import('./commands/eject.js')],
    disable: ['Leave items out, whatever their tier', () => import('./commands/disable.js')],
    enable: ['Undo disable', () => import('./commands/enable.js')],
    publish: ['Write a static site that others can add', () => import('./commands/publish.js')],
    cache: ['Show or prune the cache', () => import('./commands/cache.js')],
  }),
  ...group('Work inside a host', {
    connect: ['Give a coding agent the registry', () => import('./commands/connect.js')],
    disconnect: ['Undo connect', () => import('./commands/disconnect.js')],
    mcp: ['Serve the registry over stdio', () => import('./commands/mcp.js')],
    hook: ["Answer one of a host's hooks", () => import('./commands/hook.js')],
  }),
  ...group('Set up and write', {
    init: ['Create registry.yaml', () => import('./commands/init.js')],
    lint: ['Check skills, agents and workflows', () => import('./commands/lint.js')],
    check: ['Check everything that CI should, offline', () => import('./commands/check.js')],
    test: ['Check that example requests find their skills', () => import('./commands/test.js')],
    new: ['Create a skill, agent, template or workflow', () => import('./commands/new.js')],
    doctor: ['Check the set-up, and say what to run next', () => import('./commands/doctor.js')],
    completion: ['Print a completion script for a shell', () => import('./commands/completion.js')],
  }),
]);
