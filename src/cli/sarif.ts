import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Log } from 'sarif';
import { toPosix } from '../fs/paths.js';
import { version } from '../util/build-info.js';
import { printJson } from '../util/wording.js';
import { displayPath } from './terminal.js';

export interface SarifResult {
  readonly rule: string;
  /** What the rule is about, where its id does not say. */
  readonly title?: string;
  readonly level: 'error' | 'warning' | 'note';
  readonly message: string;
  readonly path: string;
  readonly line: number;
}

/** SARIF 2.1.0, which code scanning services take. Paths below the current folder are relative. */
export function formatSarif(results: readonly SarifResult[]): string {
  const rules = new Map(
    results.map(({ rule, title = rule }) => [rule, { id: rule, shortDescription: { text: title } }]),
  );
  const uriOf = (path: string): string => {
    const shown = isAbsolute(path) ? displayPath(path) : path;
    return isAbsolute(shown) ? pathToFileURL(shown).href : toPosix(shown).split('/').map(encodeURIComponent).join('/');
  };
  const log: Log = {
    $schema: 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'skillfold', version, rules: [...rules.values()] } },
        results: results.map(({ rule, level, message, path, line }) => ({
          ruleId: rule,
          level,
          // Braces would be placeholders, and brackets links.
          message: { text: message.replace(/[{}]/g, '$&$&').replace(/[[\]]/g, '\\$&') },
          locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(path) }, region: { startLine: line } } }],
        })),
      },
    ],
  };
  return printJson(log).replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
