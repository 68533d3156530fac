import type { Limits } from '../errors/limits.js';
import { hasCode } from '../errors/skillfold-error.js';
import { decodeText } from '../fs/decode.js';
import { readBytes, readText } from '../fs/read-file.js';
import { locateFrontmatter } from '../text/frontmatter/locate.js';
import { trimBlankLines } from '../text/markdown.js';
import { countTokens } from '../text/tokens/count.js';
import { formatCount } from '../util/wording.js';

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
    return hasCode(error, 'LIMIT_EXCEEDED') ? 'very large' : 'unreadable';
  }
}
