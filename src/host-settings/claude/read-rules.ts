import * as z from 'zod';
import type { ConfigText } from '../../text/edit/config-text.js';
import type { SkillRule } from '../rule.js';

const mapSchema = z.record(z.string(), z.unknown()).catch({});
const deniedSchema = z.array(z.string().catch('')).catch([]);

/** Skills are switched off by `skillOverrides`, as plugins in a skills folder, and by `Skill(name)` under `deny`. */
export function readClaudeRules(config: ConfigText): SkillRule[] {
  const overrides = Object.entries(mapSchema.parse(config.get(['skillOverrides']))).map(([value, state]): SkillRule => {
    const isOff = state === 'off' || state === 'user-invocable-only';
    return { by: 'name', value, state: isOff ? 'off' : state === 'name-only' ? state : 'on' };
  });
  const plugins = Object.entries(mapSchema.parse(config.get(['enabledPlugins'])))
    .filter(([key]) => key.endsWith('@skills-dir'))
    .map(
      ([key, isOn]): SkillRule => ({
        by: 'plugin',
        value: key.replace(/@[^@]*$/, ''),
        state: isOn === false ? 'off' : 'on',
      }),
    );
  const denied = deniedSchema
    .parse(config.get(['permissions', 'deny']))
    .flatMap((rule) => /^Skill\(([^ ]+?)(?:[ :]\*)?\)$/.exec(rule)?.[1] ?? [])
    .map((value): SkillRule => ({ by: 'name', value, state: 'off' }));
  return [...overrides, ...plugins, ...denied];
}
