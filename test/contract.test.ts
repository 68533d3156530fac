// What programs may rely on. A release may add to these lists, and may never take from them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from 'skillfold';
import { expect, test } from 'vitest';
import { connectClient } from './support/mcp.js';
import { REPOSITORY, sandbox } from './support/sandbox.js';
import { synced } from './support/synced.js';

const words = (text) => text.trim().split(/\s+/).sort();
const keysOf = (value) => Object.keys(value).sort();
const types = readFileSync(join(REPOSITORY, 'dist/lib/index.d.ts'), 'utf8');

test('exports', () => {
  expect(keysOf(library)).toEqual(
    words(
      'SkillfoldError audit cacheInfo check connect disconnect lint openProject openRegistry openSources pruneCache publish',
    ),
  );
  expect(types.match(/(?<=^export declare (?:interface|type) )\w+/gm).sort()).toEqual(
    words(`ActivateOptions Activation AddOptions AgentConfig AgentStats ArtifactFolder Audit AuditOptions AuditProgress
      AuditedItem BankArtifact BankArtifacts BankConfig BankFile BankProgress BankRequest BankRole Bolt
      BundledFile CacheInfo Catalog CatalogFit CatalogFormat CatalogOptions ChangeOptions CheckOptions
      CompactOptions Compaction CompletedStep Conflict ConnectOptions ConnectReport Delivery Diagnostic
      DiagnosticCode Diff DiffOptions Discloser Disclosure Doc DocCategory Docs DocsIndex DocsOptions
      DocsProblemType DocsRequest DoneOptions Duplicates EjectedState Ejection EnvironmentVariables ErrorCode
      ErrorDetails ExampleRequest ExecuteOptions Fact FactKind FailOptions FileDiff FileStats Gain Gate
      GateOptions GitFacts GreetOptions Greeting GreetingPreference Handoff HandoffCheck HandoffFailure
      HandoffStatus HostChange HostConnection HostStats IndexChanges InstallOptions Intent Item ItemChanges Kind
      LedgerEntry Levels LintOptions ListOptions LoadOptions LocationOptions LockMerge MemoryBank
      MemoryBankOptions Miss SourceContents Outdated Phase PluginStats Project ProjectCheck ProjectStatus ProvidedFile
      PruneOptions Pruning Publication PublishOptions ReadOptions RecentWork Registry RegistryItem RegistryOptions
      Resolution RootOptions ScoredItem SearchOptions Session SessionType Severity SkillBundle SkillStats
      SkillTest SkillUsage SkillUse SourceFailure SourceMove SourceRevision SourceVersions Sources SourcesOptions
      StartOptions Stats StatsOptions StatusFacts Story SubAgentRunner Suggestion DisableOptions DisableResult
      SyncOptions SyncProgress SyncReport SyncRunOptions TemplateOptions TestOptions TestReport Tier Tool
      ToolSchema Track TrackEntry TrackListing TrackedWorkflow Tracks Unit UnmetNeed UsageStats Verification
      VerifyProblem WorkflowStats WorkflowStep Workflows WriteOptions WrittenFile`),
  );
  expect(types).not.toMatch(/^import |<reference/m);
  // Each type that a public one mentions can be imported, bar one that only spells out codes.
  expect(types.match(/(?<=^declare (?:interface|type) )\w+/gm)).toEqual(['Hyphenated']);
});

test("the library's objects", async () => {
  const box = sandbox();
  const [registry, project] = [await box.open(), await box.project()];
  expect(
    [registry, await registry.session(), registry.workflows, await box.sources(), project, project.handoff('a')].map(
      keysOf,
    ),
  ).toEqual(
    [
      'activate bundle catalog diagnostics greet list load read resolve search session stats suggest template test workflows',
      'activate catalog delegate ledger load read reset suggest template tokens tools',
      'done start status step tracks',
      'add diff disable eject enable install mergeLock offer outdated remove sync verify',
      'docs handoff handoffs memoryBank root status',
      'check clean compact fail gate read status write',
    ].map(words),
  );
});

test('error codes, each of which the manual explains', () => {
  const codes =
    words(`USAGE NOT_FOUND AMBIGUOUS ALREADY_EXISTS INVALID_CONFIG INVALID_FILE LIMIT_EXCEEDED FORBIDDEN_PATH
    TEMPLATE_CYCLE WRONG_STEP UNMET_NEEDS UNFINISHED NETWORK RATE_LIMITED ACCESS_DENIED INVALID_SOURCE EMPTY_SOURCE
    INTEGRITY OFFLINE LOCAL_EDITS MERGE_CONFLICT POLICY BAD_SIGNATURE INVALID_LOCK LOCK_MISMATCH BUSY SQLITE_UNAVAILABLE IO_ERROR INTERNAL`);
  expect(/type ErrorCode = (.*);/.exec(types)[1].match(/\w+/g).sort()).toEqual(codes);
  const manual = readFileSync(join(REPOSITORY, 'docs/commands.md'), 'utf8');
  expect(codes.filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
});

test('tools and their arguments', async () => {
  const { tools } = await (await connectClient(sandbox())).client.listTools();
  expect(
    Object.fromEntries(tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties).join(' ')])),
  ).toEqual({
    list_skills: 'part',
    search_skills: 'query',
    load_skill: 'name part',
    read_skill_file: 'name path section outline part',
    activate_agent: 'name part',
    start_workflow: 'name output track part',
    workflow_step: 'output done next part',
  });
});

const REPORT =
  'added updated removed unchanged failed changedSources moves gains merged conflicts requests bytes savedBytes backups refreshed diagnostics';
const STEP = 'workflow step text tokens stepsCompleted finished choices agent rounds changed diagnostics';
const RUN = 'run state action module phases nextPhase gates failures notes diagnostics';
const STATS =
  'totals catalog catalogFit hosts skills plugins agents workflows files duplicates shadowed disabled diagnostics';
const ITEM = 'id name plugin kind tier description path source hidden';

/** In an order in which each succeeds. After a command come the fields of its result, then those of the parts named. */
const RESULTS = [
  ['list', 'items diagnostics', { items: ITEM }],
  ['resolve a', 'item shadowed', { item: ITEM }],
  ['search version', 'items', { items: `${ITEM} score` }],
  ['suggest version', 'items text tokens'],
  ['test', 'ok skills diagnostics'],
  ['catalog', 'text tokens total shortened omitted hidden'],
  ['load a', 'text tokens'],
  ['read b notes.md', 'text tokens'],
  ['template pull-request', 'text tokens'],
  ['activate reviewer', 'text tokens loaded deferred missing diagnostics'],
  [
    'stats',
    STATS,
    {
      catalogFit: 'budget whole shortened omitted hidden',
      hosts: 'host ownListing isCut connected agents catalogFit',
      skills: `${ITEM} address l1 l2 l3 requiredBy optionalFor`,
      agents: `${ITEM} l1 l2 l3 instructions activation everything loaded deferred missing required optional problems`,
      workflows: `${ITEM} steps required largestStep whole`,
    },
  ],
  [
    'stats --usage',
    `${STATS} usage unused passedOver usageFrom isRecording`,
    { usage: 'id suggested loads reads lastUsed' },
  ],
  ['sync', REPORT],
  ['install', REPORT],
  ['verify', 'ok files problems'],
  ['diff', 'files moves gains failed'],
  ['audit', 'items diagnostics', { items: 'id kind path license facts' }],
  ['check', 'ok diagnostics'],
  ['outdated', 'sources ejected failed', { sources: 'source current wanted latest changed changedInLatest' }],
  ['disable writing-skills', 'items refreshed diagnostics'],
  ['enable writing-skills', 'items refreshed diagnostics'],
  ['eject a', 'id kind path edits'],
  ['publish .skills/skills --out site', 'index items written diagnostics'],
  ['cache info', 'path files bytes locks'],
  ['cache prune', 'files bytes'],
  [
    'init',
    'path created importable found hosts next',
    { found: 'skills hidden agents folders', hosts: 'host state skillsBefore tokensBefore skillsAfter tokensAfter' },
  ],
  ['new skill c', 'kind name path'],
  ['lint', 'diagnostics'],
  [
    'connect claude',
    'hosts changes connections diagnostics',
    {
      changes: 'host path action what',
      connections:
        'host granted listingFault next listedByHost listedByUs omitted agents isListingOff tokensBefore tokensAfter',
    },
  ],
  ['doctor', 'roots sources hosts cache sqlite diagnostics next', { sources: 'name tier from ok state' }],
  ['disconnect', 'hosts changes connections diagnostics'],
  ['workflow start -o o.md', STEP],
  ['workflow done o.md', STEP],
  ['workflow step o.md', STEP],
  ['workflow status o.md', STEP],
  ['workflow tracks', 'tracks diagnostics', { tracks: 'track from workflows' }],
  ['handoff write r phase-01-a.json --from p.json --final', 'path diagnostics'],
  ['handoff read r', 'text tokens'],
  ['handoff check r', 'ok problems'],
  ['handoff fail r x --gate 1', RUN, { failures: 'file phase message recovery' }],
  [
    'handoff gate r 1 passed',
    RUN,
    { phases: 'phase name status files archived', gates: 'gate status conflict results' },
  ],
  ['handoff status', 'runs', { runs: RUN }],
  ['handoff compact r', 'archived summary'],
  ['handoff clean r', 'removed'],
  ['greet reviewer', 'text tokens sessionType commands config files diagnostics'],
  [
    'status',
    'text tokens git modifiedFiles modifiedFilesTotalCount recentCommits worktrees story diagnostics',
    { git: 'configured type branch' },
  ],
  [
    'memory-bank master',
    'text tokens config project artifacts notes diagnostics',
    {
      config: 'path schema structure ownership',
      project: 'hasIntents hasUnits hasBolts hasStandards phase counts recommendation',
      diagnostics: 'severity code message hint path',
    },
  ],
  [
    'docs',
    'documents tokens loaded text index diagnostics',
    {
      documents: 'id path title category tags summary feature tokens text',
      index: 'added updated removed updatedAt total categories',
    },
  ],
  ['remove team', REPORT],
  ['load absent', 'error', { error: 'code message hint candidates' }],
];

test('JSON fields', async () => {
  const { box } = await synced();
  box.write({ 'p.json': '{"status":"completed"}', 'docs/a.md': 'A.' });
  for (const [command, fields, parts = {}] of RESULTS) {
    const result = await box.json(...command.split(' '));
    expect(keysOf(result), command).toEqual(words(fields));
    for (const [part, inner] of Object.entries(parts))
      expect(keysOf([result[part]].flat()[0]), `${command}: ${part}`).toEqual(words(inner));
  }
});
