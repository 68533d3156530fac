import { basename, dirname, relative, sep } from 'node:path';
import { DEFAULT_LIMITS, type LimitName, type Limits, limitExceeded } from '../errors/limits.js';
import { fileError } from '../errors/skillfold-error.js';
import { once } from '../util/collections.js';
import { ancestorsOf, followLinks, gitRootOf, isFolder, isLink, isWithin, realPathOrUndefined } from './paths.js';
import { isGitName, MAX_PATH_LENGTH, MAX_SYSTEM_PATH_LENGTH } from './portable-path.js';
import { isKeyFile, isSecretFolder, isSecretPath } from './secret-names.js';

// The one check on where reading and writing may go (docs/security.md). It judges a path by where it really leads.

interface Area {
  /** What a message calls it. */
  readonly name: string;
  /** The real path of the folder. */
  readonly top: string;
  /** The real path of the home folder, which is no part of a project even where it lies inside one. */
  readonly home: string;
}

interface Rules {
  readonly limits: Limits;
  /** Absent where nothing is confined. It is found on first use, since many commands never need it. */
  readonly area?: () => Area;
  /** What may be read outside the area, by real path. */
  readonly opens?: (realPath: string) => boolean;
  /** How many bytes have been read, where all that is read counts towards one limit. */
  readonly meter?: { readonly path: string; readonly limit: LimitName; bytes: number };
}

/** Says what may be read and written. Every function that reads or changes a user's file asks for one. */
export class Guard {
  private constructor(private readonly rules: Rules) {}

  /** For the user's own files and for Skillfold's. Their links may lead anywhere. */
  static trusting(limits: Limits = DEFAULT_LIMITS): Guard {
    return new Guard({ limits });
  }

  /** Confines to a project: to its whole repository, unless that holds the home folder. */
  static ofProject(root: string, homeFolder: string): Guard {
    const area = once(() => {
      const [home = homeFolder, own = root, repository = own] = [homeFolder, root, gitRootOf(root) ?? root].map(
        followLinks,
      );
      return { name: 'the project', top: isWithin(repository, home) ? own : repository, home };
    });
    return new Guard({ limits: DEFAULT_LIMITS, area });
  }

  get limits(): Limits {
    return this.rules.limits;
  }

  withLimits(limits: Limits): Guard {
    return new Guard({ ...this.rules, limits });
  }

  alsoReading(opens: (realPath: string) => boolean): Guard {
    const earlier = this.rules.opens;
    return new Guard({ ...this.rules, opens: (realPath) => earlier?.(realPath) || opens(realPath) });
  }

  /** Confines further, to a folder that only Skillfold fills. No link in it may lead out of it. */
  within(folder: string): Guard {
    const outer = this.rules.area;
    const area = once(() => {
      this.checkWrite(folder);
      return { name: folder, top: followLinks(folder) ?? folder, home: outer?.().home ?? '' };
    });
    return outer ? new Guard({ limits: this.limits, area }) : this;
  }

  /** For a path that the user chose. It may be anywhere, unless it passes through the project and so its links. */
  named(path: string): Guard {
    return this.isInProject(dirname(path)) ? this : Guard.trusting(this.limits);
  }

  /** Whether the project decides what is at this path. The home folder and the root of the disk are no projects. */
  isInProject(path: string): boolean {
    const { top = '', home } = this.rules.area?.() ?? {};
    if (top === home || top === dirname(top)) return false;
    return ancestorsOf(path).some((folder) => this.holds(realPathOrUndefined(folder)));
  }

  /** Counts all that is read through it towards one limit. `path` is what the error names. */
  metered(path: string, limit: LimitName): Guard {
    return new Guard({ ...this.rules, meter: { path, limit, bytes: 0 } });
  }

  charge(bytes: number): void {
    const { meter, limits } = this.rules;
    if (!meter) return;
    meter.bytes += bytes;
    if (meter.bytes > limits[meter.limit])
      throw limitExceeded(meter.path, 'the size of its files', meter.limit, limits);
  }

  /** Whether a real path is one of the project's. */
  holds(realPath: string | undefined): boolean {
    const { top, home } = this.rules.area?.() ?? {};
    if (realPath === undefined || top === undefined || home === undefined || !isWithin(top, realPath)) return false;
    return isWithin(home, top) || !isWithin(home, realPath);
  }

  /** Whether a real folder has the project or the home folder in it. */
  isEnclosedBy(realFolder: string): boolean {
    const area = this.rules.area?.();
    return area !== undefined && [area.top, area.home].some((folder) => isWithin(realFolder, folder));
  }

  mayRead(path: string): boolean {
    return this.problemWith(path, this.rules.opens) === undefined;
  }

  checkRead(path: string): void {
    refuse(path, this.problemWith(path, this.rules.opens));
  }

  checkWrite(path: string): void {
    refuse(path, this.problemWith(path));
  }

  /** For renaming or removing, which act on a link itself and not on what it leads to. */
  checkEntry(path: string): void {
    this.checkWrite(isLink(path) ? dirname(path) : path);
  }

  private problemWith(path: string, opens?: Rules['opens']): string | undefined {
    if (path.includes('\0') || path.length > MAX_SYSTEM_PATH_LENGTH) return 'is not a path that a system can use';
    if (!this.rules.area) return undefined;
    const real = followLinks(path);
    if (real === undefined) return 'lies behind a link that cannot be followed';
    const { top, name } = this.rules.area();
    const isInside = this.holds(real);
    if (!isInside && !opens?.(real)) return `leads outside ${name}${real === path ? '' : `, to ${real}`}`;
    const way = (isInside ? relative(top, real) : real).split(sep);
    if (way.some(isGitName)) return 'leads into .git';
    // A link may not give a file of secrets a harmless name, or a harmless place.
    const isRenamed = basename(real) !== basename(path) && (isSecretPath(basename(real)) || isKeyFile(real));
    const isMoved =
      isInside && way.slice(0, -1).some((name) => isSecretFolder(name) && !path.split(sep).includes(name));
    const isSecret = (isRenamed || isMoved) && !isFolder(real);
    return isSecret ? `leads to ${real}, which may hold secrets` : undefined;
  }
}

function refuse(path: string, problem: string | undefined): void {
  if (problem === undefined) return;
  throw fileError('FORBIDDEN_PATH', problem, {
    path: path.slice(0, MAX_PATH_LENGTH),
    hint: "A project's files may lead outside it only to real items, and only for reading. Remove the link, or correct the path.",
  });
}
