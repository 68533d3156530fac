import { join } from 'node:path';
import * as z from 'zod';
import { groupBy } from '../core/collections.js';
import { readYamlFile } from '../core/data-file.js';
import { type Diagnostic, skippedFile } from '../core/diagnostics.js';
import { SkillfoldError } from '../core/errors.js';
import { namesIn } from '../core/paths.js';
import { text } from '../core/schemas.js';
import { TRACKS, type Track } from '../project/track.js';
import type { Snapshot } from '../registry/snapshot.js';

export interface TrackEntry {
  /** As the track names it. */
  readonly name: string;
  /** The workflow that the name leads to. Null when none is installed. */
  readonly id: string | null;
  /** Its phase and conditions, where a BMAD track file gives them. */
  readonly note: string;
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

type Listed = Omit<TrackEntry, 'id'>;

const BUNDLED: Readonly<Record<Track, string>> = {
  quick: 'quick-change',
  standard: 'standard-change',
  comprehensive: 'comprehensive-change',
};
const BMAD_TRACKS: Readonly<Record<string, Track>> = {
  'quick-flow': 'quick',
  'bmad-method': 'standard',
  'enterprise-bmad-method': 'comprehensive',
};
/** BMAD's Quick Flow has no track file. Its first workflow has had two names. */
const QUICK_FLOW = ['create-tech-spec', 'quick-spec', 'quick-dev'];
const FLAGS = ['required', 'recommended', 'optional', 'conditional'];

const trackFileSchema = z.object({
  track: text,
  field_type: text.default(''),
  phases: z.array(z.object({ name: text.default(''), workflows: z.array(z.looseObject({ id: text })).default([]) })),
});

/** Each track's workflows: those of registry.yaml, else BMAD's where any of them is installed, else the bundled one. */
export function listTracks(snapshot: Snapshot): Tracks {
  const diagnostics: Diagnostic[] = [];
  const bmad = readBmadTracks(snapshot, diagnostics);
  const lookUp = (listed: Listed): TrackEntry => {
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
  // Where the one workflow is not installed, looking it up gives the better message.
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

/** A track has a file for new projects and one for existing code. They are merged, and a note says where they differ. */
function readBmadTracks({ roots, workspace }: Snapshot, diagnostics: Diagnostic[]): Map<Track | undefined, Listed[]> {
  const files = roots
    .filter(({ holds }) => holds === 'workflow')
    .map(({ path }) => join(path, 'workflow-status', 'paths'))
    .flatMap((folder) => namesIn(folder).flatMap((name) => (/^[^.].*\.ya?ml$/.test(name) ? join(folder, name) : [])))
    .flatMap((path) => {
      try {
        return readYamlFile(path, trackFileSchema, workspace.settings.limits);
      } catch (error) {
        diagnostics.push(skippedFile(path, error));
        return [];
      }
    });
  const merge = (group: typeof files): Listed[] => {
    const entries = group.flatMap(({ field_type: field, phases }) =>
      phases.flatMap(({ name: phase, workflows }) => workflows.map((entry) => ({ entry, phase, field }))),
    );
    return [...groupBy(entries, ({ entry }) => entry.id)].map(([name, [first, ...others]]) => {
      const only = others.length + 1 < group.length && `${first?.field} only`;
      return { name, note: [first?.phase, FLAGS.find((flag) => first?.entry[flag]), only].filter(Boolean).join(', ') };
    });
  };
  return new Map([...groupBy(files, ({ track }) => BMAD_TRACKS[track])].map(([track, group]) => [track, merge(group)]));
}
