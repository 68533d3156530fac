import { hasCode } from '../errors/skillfold-error.js';
import { decodeText } from '../fs/decode.js';
import type { Guard } from '../fs/guard.js';
import { readBytes, readText } from '../fs/read-file.js';
import { isLfsPointer } from '../items/git-files.js';
import { locateFrontmatter } from '../text/frontmatter/locate.js';
import { trimBlankLines } from '../text/markdown.js';
import { countTokens } from '../text/tokens/count.js';
import { formatCount } from '../util/wording.js';

export function readBody(path: string, guard: Guard, options?: { firstLineOnly?: boolean }): string {
  return trimBlankLines(locateFrontmatter(readText(path, guard).text, options).body);
}

export function describeSize(path: string, guard: Guard): string {
  try {
    const bytes = readBytes(path, guard);
    if (isLfsPointer(bytes)) return 'in Git LFS, not fetched';
    const decoded = decodeText(bytes);
    return decoded ? formatCount(countTokens(decoded.text)) : 'binary';
  } catch (error) {
    return hasCode(error, 'LIMIT_EXCEEDED') ? 'very large' : 'unreadable';
  }
}
