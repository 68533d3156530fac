// Relative paths with `/`, as in a download or a lock. Nothing here looks at the disk.

export function childOf(folder: string, name: string): string {
  return folder === '.' ? name : `${folder}/${name}`;
}

/** The path itself, then each folder above it, up to `.`. */
export function pathsUpFrom(path: string): string[] {
  const paths = [path];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) paths.push(path.slice(0, end));
  return path === '.' ? paths : [...paths, '.'];
}

/** The way from a folder to a path below it. */
export function below(folder: string, path: string): string {
  return folder === '.' ? path : path.slice(folder.length + 1);
}

/** The paths with a prefix, found by bisection. */
export function pathsUnder(sortedPaths: readonly string[], prefix: string): string[] {
  const firstFrom = (bound: string): number => {
    let [low, high] = [0, sortedPaths.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sortedPaths[middle] ?? '') < bound) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return sortedPaths.slice(firstFrom(prefix), firstFrom(`${prefix}\uffff`));
}

/** `a/b/c` gives ``, `a/` and `a/b/`. */
export function foldersAbove(path: string): string[] {
  return ['', ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}

export function asPrefix(folder: string): string {
  return folder === '' || folder === '.' ? '' : `${folder}/`;
}
