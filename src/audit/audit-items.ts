import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import type { Limits } from '../errors/limits.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { decodeText } from '../fs/decode.js';
import { isSecretPath } from '../fs/secret-names.js';
import { isMarkdown, isSkillFile } from '../items/kinds.js';
import { MARKETPLACE_MANIFESTS, PLUGIN_MANIFESTS } from '../items/layout.js';
import { pointersIn } from '../items/pointers.js';
import { checkJsonSize } from '../text/data-file.js';
import type { Document } from '../text/frontmatter/read.js';
import { parseDocument } from '../text/frontmatter/read.js';
import { compareText, isRecord, unique } from '../util/collections.js';
import { FACT_KINDS } from '../workspace/fact-kinds.js';
import { hookFacts, mainFileFacts, serverFacts } from './declared-facts.js';
import type { Auditable, AuditedFiles, AuditedItem, Fact } from './fact.js';
import { fileFacts } from './file-facts.js';
import { LICENSE_FILE, licenseOfField, licenseOfFile } from './license.js';

const MAX_POINTED_FILES = 200;

/** Audits the items of one tree of files. What they share, such as a plugin's hooks, is read once. */
export class Auditor {
  private readonly byFile = new Map<string, Fact[]>();
  private readonly byPlugin = new Map<string, Fact[]>();
  private readonly parsed = new Map<string, Record<string, unknown>>();

  constructor(
    private readonly files: AuditedFiles,
    private readonly limits: Limits,
  ) {}

  audit(item: Auditable): AuditedItem {
    const { id, kind, path } = item;
    const text = this.textOf(path, item);
    const document = this.documentOf(text, path);
    const folder = folderOfFile(path);
    const plugin = this.pluginOf(item);
    const own = this.files.of(item);
    const facts = [
      ...(document ? mainFileFacts(text, document, kind).map((found) => ({ ...found, path })) : []),
      ...own.flatMap((file) => this.factsOf(file, folder, item)),
      ...this.pointedAt(own, plugin, item).flatMap((file) => this.factsOf(file, plugin ?? folder, item)),
      ...(plugin === undefined ? [] : this.pluginFacts(plugin, item)),
    ];
    const distinct = new Map(facts.toReversed().map((fact) => [`${fact.kind} ${fact.value} ${fact.path}`, fact]));
    const inOrder = [...distinct.values()].sort(
      (a, b) =>
        FACT_KINDS.indexOf(a.kind) - FACT_KINDS.indexOf(b.kind) || compareText(a.path, b.path) || a.line - b.line,
    );
    return {
      id,
      kind,
      path,
      license: licenseOfField(document?.data.license) ?? this.licenseAround(item) ?? null,
      facts: inOrder.map(({ kind, value, path, line }) => ({ kind, value, path, line })),
    };
  }

  private factsOf(path: string, from: string, item: Auditable): Fact[] {
    const name = posix.relative(`/${from}`, `/${path}`);
    const key = `${path}\0${name}`;
    const facts =
      this.byFile.get(key) ?? fileFacts(name, this.files.read(path, item)).map((found) => ({ ...found, path }));
    this.byFile.set(key, facts);
    return facts;
  }

  /** The nearest folder with a plugin's manifest; in a marketplace, else the one that holds the item's kind. */
  private pluginOf(item: Auditable): string | undefined {
    const folders = this.files.foldersAround(item);
    const withAny = (manifests: readonly string[]): string | undefined =>
      folders.find((folder) => manifests.some((manifest) => this.files.has(folder + manifest)));
    const holdsKind = (folder: string): boolean => /^(?:skills|agents|commands)\//.test(item.path.slice(folder.length));
    return (
      withAny(PLUGIN_MANIFESTS) ?? (withAny(MARKETPLACE_MANIFESTS) === undefined ? undefined : folders.find(holdsKind))
    );
  }

  /** The files outside an item that its text leads to, and so on. Other items are audited for themselves. */
  private pointedAt(own: readonly string[], plugin: string | undefined, item: Auditable): string[] {
    const top = this.files.foldersAround(item).at(-1) ?? folderOfFile(item.path);
    const [reached, owned] = [new Set(own), new Set(own)];
    for (const file of reached) {
      if (reached.size > own.length + MAX_POINTED_FILES || (owned.has(file) && !/\.(?:md|json|sh)$/i.test(file)))
        continue;
      const bases = { folders: unique([file, item.path].map(posix.dirname)), plugin: plugin || top || '.', tops: [] };
      for (const { path, isCertain } of pointersIn(this.textOf(file, item), bases)) {
        const isItem =
          isSkillFile(posix.basename(path)) || /(?:^|\/)(?:(?:agents|commands)\/[^/]+|readme)\.md$/i.test(path);
        const isMeant = isCertain || (plugin !== undefined && !isMarkdown(path));
        if (isMeant && !isItem && path.startsWith(top) && !isSecretPath(path.slice(top.length)) && this.files.has(path))
          reached.add(path);
      }
    }
    return [...reached].slice(own.length);
  }

  private pluginFacts(plugin: string, item: Auditable): Fact[] {
    const facts = this.byPlugin.get(plugin) ?? this.readPlugin(plugin, item);
    this.byPlugin.set(plugin, facts);
    return facts;
  }

  private readPlugin(plugin: string, item: Auditable): Fact[] {
    const manifests = [
      ...PLUGIN_MANIFESTS.map((manifest) => plugin + manifest).map((path) => ({ path, data: this.jsonOf(path, item) })),
      ...this.listingsOf(plugin, item),
    ];
    const parts = [
      ['hooks', 'hooks/hooks.json', hookFacts],
      ['mcpServers', '.mcp.json', serverFacts],
    ] as const;
    const declared = parts.flatMap(([key, usual, read]) => {
      const written = manifests.flatMap(({ path, data }) => [data[key] ?? []].flat().map((value) => ({ path, value })));
      const files = unique(
        [usual, ...written.flatMap(({ value }) => (typeof value === 'string' ? value : []))].map((file) =>
          posix.join(plugin, file),
        ),
      );
      const inFiles = files
        .filter((path) => path.startsWith(plugin))
        .map((path) => ({ path, value: this.jsonOf(path, item) }));
      return [...written, ...inFiles].flatMap(({ path, value }) =>
        read(value, this.textOf(path, item)).map((found) => ({ ...found, path })),
      );
    });
    // A hook's script runs by itself, so what it does is the plugin's too.
    const configs = unique(declared.map(({ path }) => path));
    const scripts = this.pointedAt(configs, plugin, item).filter(
      (path) => !configs.includes(path) && !isMarkdown(path),
    );
    return [...declared, ...scripts.flatMap((path) => this.factsOf(path, plugin, item))];
  }

  /** A marketplace's entry may declare a plugin's hooks and servers too. */
  private listingsOf(plugin: string, item: Auditable): { path: string; data: Record<string, unknown> }[] {
    return this.files.foldersAround(item).flatMap((folder) =>
      MARKETPLACE_MANIFESTS.flatMap((manifest) => {
        const path = folder + manifest;
        const listings = [this.jsonOf(path, item).plugins].flat().filter(isRecord);
        return listings
          .filter(
            ({ source }) =>
              typeof source === 'string' && posix.join(folder, source, '/').replace(/^\.\/$/, '') === plugin,
          )
          .map((data) => ({ path, data }));
      }),
    );
  }

  private licenseAround(item: Auditable): string | undefined {
    for (const folder of this.files.foldersAround(item)) {
      const declared = PLUGIN_MANIFESTS.flatMap(
        (manifest) => licenseOfField(this.jsonOf(folder + manifest, item).license) ?? [],
      );
      const inFiles = this.files
        .namesIn(folder)
        .filter((name) => LICENSE_FILE.test(name) && this.files.has(folder + name))
        .map((name) => licenseOfFile(this.textOf(folder + name, item)));
      const [found] = [...declared, ...inFiles];
      if (found) return found;
    }
    return undefined;
  }

  private textOf(path: string, item: Auditable): string {
    const bytes = this.files.has(path) ? this.files.read(path, item) : undefined;
    return (bytes && decodeText(bytes)?.text) ?? '';
  }

  /** Hosts forgive comments and trailing commas, so this must too. */
  private jsonOf(path: string, item: Auditable): Record<string, unknown> {
    const data =
      this.parsed.get(path) ??
      attempt(() => {
        const text = this.textOf(path, item);
        checkJsonSize(text, path);
        return parseJsonc(text);
      });
    this.parsed.set(path, isRecord(data) ? data : {});
    return isRecord(data) ? data : {};
  }

  private documentOf(text: string, path: string): Document | undefined {
    return isMarkdown(path) ? attempt(() => parseDocument(text, { path, limits: this.limits })) : undefined;
  }
}

/** A file past a limit is still searched as plain text. */
function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof SkillfoldError) return undefined;
    throw error;
  }
}

export function folderOfFile(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}
