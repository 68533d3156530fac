import { decodeText } from '../core/decode.js';
import { SkillfoldError } from '../core/errors.js';
import { locateFrontmatter } from '../core/frontmatter/locate.js';
import type { Limits } from '../core/limits.js';
import { trimBlankLines } from '../core/markdown.js';
import { readBytes, readText } from '../core/read-file.js';
import { countTokens } from '../core/tokens.js';
import { formatCount } from '../core/wording.js';

export function readBody(path: string, limits: Limits): string {
  return trimBlankLines(locateFrontmatter(readText(path, limits).text).body);
}

/** A placeholder with no folder to stand for stays as typed. */
export function fillFolders(text: string, folders: { skill?: string; plugin: string | null }): string {
  return text.replace(/\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\}/g, (placeholder, which) => {
    return (which === 'SKILL_DIR' ? folders.skill : folders.plugin) ?? placeholder;
  });
}

export function describeSize(path: string, limits: Limits): string {
  try {
    const decoded = decodeText(readBytes(path, limits));
    return decoded ? formatCount(countTokens(decoded.text)) : 'binary';
  } catch (error) {
    return error instanceof SkillfoldError && error.code === 'LIMIT_EXCEEDED' ? 'very large' : 'unreadable';
  }
}
