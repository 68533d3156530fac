import { type Limits, limitExceeded } from '../../errors/limits.js';

/** A long path costs memory wherever it is kept, so it counts as one more file for each this many characters. */
const PATH_CHARS_PER_FILE = 256;

/** So that a low limit on files is not met by their folders first. */
const SPARE_FOLDERS = 100;

/** Counts what one source unpacks to, over all its downloads, as each entry arrives. */
export class Quota {
  private bytes = 0;
  private files = 0;
  private folderCount = 0;
  private readonly folders = new Set<string>();

  constructor(
    private readonly source: string,
    readonly limits: Limits,
  ) {}

  /** Call with an entry's declared size, before reading it. */
  spend(path: string, size: number): void {
    this.bytes += size;
    this.files += weightOf(path);
    this.check(path);
  }

  /** For a folder that has an entry of its own. An archive may repeat one without end. */
  spendFolder(path: string): void {
    this.folders.add(path);
    this.folderCount += weightOf(path);
    this.check(path);
  }

  private check(path: string): void {
    const { source, limits, folders } = this;
    for (
      let end = path.lastIndexOf('/');
      end > 0 && !folders.has(path.slice(0, end));
      end = path.lastIndexOf('/', end - 1)
    ) {
      folders.add(path.slice(0, end));
      this.folderCount += weightOf(path.slice(0, end));
    }
    if (this.files > limits.sourceFiles) throw limitExceeded(source, 'the number of files', 'sourceFiles', limits);
    if (this.folderCount > limits.sourceFiles + SPARE_FOLDERS)
      throw limitExceeded(source, 'the number of folders', 'sourceFiles', limits);
    if (this.bytes > limits.sourceBytes) throw limitExceeded(source, 'the unpacked size', 'sourceBytes', limits);
  }
}

function weightOf(path: string): number {
  return 1 + Math.floor(path.length / PATH_CHARS_PER_FILE);
}
