import { dirname, join } from 'node:path';
import * as z from 'zod';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { namesIn } from '../fs/paths.js';
import type { Snapshot } from '../registry/snapshot.js';
import { readYamlFile } from '../text/data-file.js';
import { text } from '../text/schemas.js';
import { groupBy } from '../util/collections.js';
import type { Track } from '../workspace/track.js';

// The BMAD Method is a framework of agents and step-by-step workflows, which Skillfold runs unchanged. Its track files
// list the workflows to use for each size of project. This file maps them to Skillfold's three tracks.

const BMAD_TRACKS: Readonly<Record<string, Track>> = {
  'quick-flow': 'quick',
  'bmad-method': 'standard',
  'enterprise-bmad-method': 'comprehensive',
};

/** BMAD's Quick Flow has no track file, so its workflows are listed here. The first two are names for the same one. */
export const QUICK_FLOW = ['create-tech-spec', 'quick-spec', 'quick-dev'];

const TRACKS_FOLDER = join('workflow-status', 'paths');
const FLAGS = ['required', 'recommended', 'optional', 'conditional'];

const trackFileSchema = z.object({
  track: text,
  field_type: text.default(''),
  phases: z.array(z.object({ name: text.default(''), workflows: z.array(z.looseObject({ id: text })).default([]) })),
});

/** Merges each track's two files, for new projects and for existing code. A note marks workflows that only one has. */
export function readBmadTracks(
  { roots, workspace }: Snapshot,
  diagnostics: Diagnostic[],
): Map<Track | undefined, TrackedWorkflow[]> {
  const files = roots
    .filter(({ holds }) => holds === 'workflow')
    .map(({ path }) => join(path, TRACKS_FOLDER))
    .flatMap((folder) => namesIn(folder).flatMap((name) => (/^[^.].*\.ya?ml$/.test(name) ? join(folder, name) : [])))
    .flatMap((path) => {
      try {
        return readYamlFile(
          path,
          trackFileSchema,
          workspace.guard.alsoReading((real) => dirname(real).endsWith(TRACKS_FOLDER)),
        );
      } catch (error) {
        diagnostics.push(skippedFile(path, error));
        return [];
      }
    });
  const merge = (group: typeof files): TrackedWorkflow[] => {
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

export interface TrackedWorkflow {
  /** As the track names it. */
  readonly name: string;
  /** Its phase and conditions, where a BMAD track file gives them. */
  readonly note: string;
}
