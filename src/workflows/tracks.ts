import type { Diagnostic } from '../errors/diagnostics.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import type { Snapshot } from '../registry/snapshot.js';
import { TRACKS, type Track } from '../workspace/track.js';
import { QUICK_FLOW, readBmadTracks, type TrackedWorkflow } from './bmad-tracks.js';

export interface TrackEntry extends TrackedWorkflow {
  /** The workflow that the name leads to. Null when none is installed. */
  readonly id: string | null;
}

export interface TrackListing {
  readonly track: Track;
  readonly from: 'registry.yaml' | 'bmad' | 'bundled';
  readonly workflows: readonly TrackEntry[];
}

export interface Tracks {
  readonly tracks: readonly TrackListing[];
  readonly diagnostics: readonly Diagnostic[];
}

const BUNDLED: Readonly<Record<Track, string>> = {
  quick: 'quick-change',
  standard: 'standard-change',
  comprehensive: 'comprehensive-change',
};

/** Each track's workflows: those of registry.yaml, else BMAD's where any of them is installed, else the bundled one. */
export function listTracks(snapshot: Snapshot): Tracks {
  const diagnostics: Diagnostic[] = [];
  const bmad = readBmadTracks(snapshot, diagnostics);
  const lookUp = (listed: TrackedWorkflow): TrackEntry => {
    const names = snapshot.withStepSkills(listed.name).names('workflow');
    const lookup = names.lookUp(listed.name);
    return { ...listed, id: lookup.outcome === 'found' ? names.addressOf(lookup.entry) : null };
  };
  const plainly = (names: readonly string[]): TrackEntry[] => names.map((name) => lookUp({ name, note: '' }));
  const tracks = TRACKS.map((track): TrackListing => {
    const configured = snapshot.workspace.settings.tracks?.[track];
    if (configured) return { track, from: 'registry.yaml', workflows: plainly(configured) };
    const workflows =
      bmad.get(track)?.map(lookUp) ?? plainly(track === 'quick' ? QUICK_FLOW : []).filter(({ id }) => id !== null);
    return workflows.some(({ id }) => id !== null)
      ? { track, from: 'bmad', workflows }
      : { track, from: 'bundled', workflows: plainly([BUNDLED[track]]) };
  });
  return { tracks, diagnostics };
}

export function onlyWorkflowOf(snapshot: Snapshot, track: Track): string {
  const listed = listTracks(snapshot).tracks.find((listing) => listing.track === track)?.workflows ?? [];
  const candidates = listed.flatMap(({ id }) => id ?? []);
  // If the track's only workflow is not installed, return its name anyway: the lookup gives a better error.
  const only = candidates.length === 1 ? candidates[0] : listed.length === 1 ? listed[0]?.name : undefined;
  if (only !== undefined) return only;
  throw candidates.length > 0
    ? new SkillfoldError('AMBIGUOUS', `the ${track} track has ${candidates.length} workflows`, {
        hint: `Name one. In their order: ${candidates.join(', ')}.`,
        candidates,
      })
    : new SkillfoldError('NOT_FOUND', `no workflow of the ${track} track is installed`, {
        hint: `Correct tracks.${track} in registry.yaml.`,
      });
}
