const WINDOWS_RESERVED = /^(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?: *\.|$)/i;
const MAX_NAME_BYTES = 255;

/** Whether a stored path could name a place outside the folder that it is joined to, on any system. */
export function leavesFolder(path: string): boolean {
  return /^(?:[/\\]|[a-z]:)|(?:^|[/\\])\.\.(?:[/\\]|$)/i.test(path);
}

/** Why a relative path with `/` cannot be written alike on Linux, macOS and Windows; undefined when it can. */
export function pathProblem(path: string): string | undefined {
  if (leavesFolder(path)) return 'leads outside its folder';
  for (const name of path.split('/')) {
    if (name === '' || name === '.') return 'has an empty name in it';
    if (/[\\:*?"<>|\x00-\x1f]/.test(name)) return 'has a character that Windows does not allow';
    if (/[. ]$/.test(name)) return 'ends in a dot or space, which Windows does not allow';
    if (WINDOWS_RESERVED.test(name)) return 'has a name that Windows reserves';
    if (/^(?:\.git|git~1)$/i.test(name)) return 'would make a git repository';
    if (Buffer.byteLength(name) > MAX_NAME_BYTES) return 'has too long a name';
  }
  return undefined;
}

/** Two of these files, or their folders, that would be one where letter case and accent encoding are ignored. */
export function findCollision(files: Iterable<string>): [string, string] | undefined {
  const taken = new Map<string, string>();
  for (const file of files) {
    const names = file.split('/');
    for (let depth = 1; depth <= names.length; depth++) {
      const path = names.slice(0, depth).join('/');
      const shown = depth < names.length ? `${path}/` : path;
      const folded = path.normalize('NFC').toLowerCase();
      const earlier = taken.get(folded) ?? shown;
      if (earlier !== shown) return [earlier, shown];
      taken.set(folded, shown);
    }
  }
  return undefined;
}
