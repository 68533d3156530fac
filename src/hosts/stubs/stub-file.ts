import type { Guard } from '../../fs/guard.js';
import { isLink } from '../../fs/paths.js';
import { readBytes } from '../../fs/read-file.js';
import { splice } from '../../text/edit/format.js';
import { printYaml } from '../../text/yaml.js';
import { sha256 } from '../../util/sha256.js';
import { STUB_MARK } from '../../workspace/well-known-names.js';

// A stub is a command or an agent that we write into a host's folder, so that the host itself can start one of ours.
// Its first comment names the item and holds a digest of the rest. A stub that was edited is the user's.

const MARK_LINE = new RegExp(`^((?:---\\n)?)${STUB_MARK}(.+)\\. Edit that instead\\. ([\\da-f]{16})\\n`);

export function markStub(id: string, text: string): string {
  const start = text.startsWith('---\n') ? '---\n'.length : 0;
  return splice(text, start, start, `${STUB_MARK}${id}. Edit that instead. ${digestOf(text)}\n`);
}

/** Undefined for a file that is not a stub as we wrote it. */
export function readStub(path: string, guard: Guard): { id: string; text: string } | undefined {
  try {
    const text = isLink(path) ? '' : readBytes(path, guard, 'fileBytes').toString();
    const [line = '', fence = '', id, digest] = MARK_LINE.exec(text) ?? [];
    return id !== undefined && digest === digestOf(fence + text.slice(line.length)) ? { id, text } : undefined;
  } catch {
    return undefined;
  }
}

function digestOf(text: string): string {
  return sha256(text).slice(0, 16);
}

export function printDocument(fields: Readonly<Record<string, unknown>>, body: string): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `---\n${printYaml(Object.fromEntries(given))}---\n\n${body}\n`;
}

export function pickFields(data: Readonly<Record<string, unknown>>, keys: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(keys.map((key) => [key, data[key]]));
}
