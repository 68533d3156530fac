import { posix } from 'node:path';

const POINTER = /(\$\{CLAUDE_PLUGIN_ROOT\}\/|(?<![\w./])(?:\.\.\/){1,8})([\w-][\w./-]{0,200})/g;

/** The paths outside its own folder that an item's text mentions. All paths have `/`. */
export function pointersIn(text: string, file: string, bundleFolder: string): string[] {
  return [...text.matchAll(POINTER)].map(([, start = '', rest = '']) => {
    const target = start.startsWith('$')
      ? posix.join(bundleFolder, rest)
      : posix.join(posix.dirname(file), start, rest);
    return target.replace(/[./]$/, '');
  });
}
