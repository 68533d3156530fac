import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SYLLABLES = 'ka lo mi ne ru ta vi so pe da gu zi fo be ha ton rel mar sin dex'.split(' ');
const COMMON = `the a to and of in for with when use this that data file test code review build deploy check api error
  report config database schema query design pattern service security performance workflow python typescript`.split(
  /\s+/,
);

/** A seeded generator, so that every run measures the same files. */
function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Prose with the shape of real text: a few very common words and a long tail of rare ones. */
export function writer(seed) {
  const random = randomFrom(seed);
  const rare = () => [0, 1, 2].map(() => SYLLABLES[random(SYLLABLES.length)]).join('');
  const word = () => (random(4) === 0 ? rare() : COMMON[Math.min(random(COMMON.length), random(COMMON.length))]);
  return (count) => Array.from({ length: count }, word).join(' ');
}

/** Skills of the size of public ones: 280 characters of description and 10 kB of body; two in five have nested metadata. */
export function writeLibrary(folder, count) {
  const words = writer(1);
  const bodies = Array.from({ length: 200 }, () =>
    Array.from({ length: 12 }, () => `## ${words(3)}\n\n${words(150)} —\n`).join('\n'),
  );
  for (let index = 0; index < count; index++) {
    const metadata =
      index % 5 < 2 ? `license: MIT\nmetadata:\n  version: "1.0"\n  tags: [${words(5).replaceAll(' ', ', ')}]\n` : '';
    const description = `Handles ${words(24)}${index % 10 === 0 ? ' —' : '.'} Use when ${words(24)}.`;
    mkdirSync(join(folder, `skill-${index}`), { recursive: true });
    const text = `---\nname: skill-${index}\ndescription: ${description}\n${metadata}---\n\n${bodies[index % bodies.length]}`;
    writeFileSync(join(folder, `skill-${index}`, 'SKILL.md'), text);
  }
}
