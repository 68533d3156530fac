import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';
import { fileError } from '../../errors/skillfold-error.js';
import { isRecord } from '../../util/collections.js';
import { type ConfigFormat, type Keys, splice } from './format.js';

/** Edits whole `[tables]` and the values in them, whose strings and lists are spelled as in JSON. */
export const TOML_FORMAT: ConfigFormat = {
  parse(text, path) {
    try {
      return getStaticTOMLValue(parseTOML(text));
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      const hint = 'It was left as it is. Correct it, and try again.';
      throw fileError('INVALID_FILE', `not valid TOML: ${error.message}`, { path, line: error.lineNumber, hint });
    }
  },

  set(text, keys, value) {
    if (isRecord(value)) {
      const lines = Object.entries(value).map(([key, field]) => `${key} = ${JSON.stringify(field)}\n`);
      const gap = text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
      return `${text}${gap}[${keys.join('.')}]\n${lines.join('')}`;
    }
    const { table, pair } = findPair(text, keys);
    if (pair) return splice(text, ...pair.value.range, JSON.stringify(value));
    if (!table) return TOML_FORMAT.set(text, keys.slice(0, -1), { [String(keys.at(-1))]: value });
    const end = `${text}\n`.indexOf('\n', table.range[1]);
    return splice(text, end, end, `\n${keys.at(-1)} = ${JSON.stringify(value)}`);
  },

  remove(text, keys) {
    const { pair } = findPair(text, keys);
    if (pair) return splice(text, text.lastIndexOf('\n', pair.range[0]), pair.range[1]);
    return tablesUnder(text, keys).reduceRight((edited, { range: [start, end] }) => {
      const [before, after] = [edited.slice(0, start), edited.slice(end)];
      return before.replace(/(?<=\n)\n$/, '') + after.replace(/^[ \t]*\n/, '');
    }, text);
  },
};

function tablesUnder(text: string, keys: Keys): AST.TOMLTable[] {
  return parseTOML(text).body[0].body.filter(
    (node): node is AST.TOMLTable => node.type === 'TOMLTable' && keys.every((key, at) => node.resolvedKey[at] === key),
  );
}

function findPair(text: string, keys: Keys): { table?: AST.TOMLTable; pair?: AST.TOMLKeyValue } {
  const table = tablesUnder(text, keys.slice(0, -1)).find(({ resolvedKey }) => resolvedKey.length === keys.length - 1);
  return { table, pair: table?.body.find(({ key }) => getStaticTOMLValue(key).join() === keys.at(-1)) };
}
