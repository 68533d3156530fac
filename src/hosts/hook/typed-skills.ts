import { countUse } from '../../disclosure/context.js';
import { disclose } from '../../disclosure/disclosure.js';
import type { Ledger } from '../../disclosure/ledger.js';
import { renderSkill } from '../../disclosure/load.js';
import { fillArguments } from '../../disclosure/placeholders.js';
import { splitCode } from '../../text/markdown.js';
import { unique } from '../../util/collections.js';
import { listSome, paragraphs } from '../../util/wording.js';
import type { Host } from '../../workspace/host.js';
import { AskedSkills } from '../asked.js';
import { findHostFile, refreshStubs } from '../stubs/plan-stubs.js';
import type { HookCall } from './event.js';

// A user asks for a skill by typing `/name` or `$name`, with any arguments after it.

interface TypedName {
  readonly mark: string;
  readonly name: string;
  /** Absent for a name in the middle of a prompt. */
  readonly args?: string;
}

const AT_THE_START = /^\s*([/$])([^\s/\\]{1,200})(?:\s+|$)/;
const MENTION = /(?<=^|\s)\$([\p{L}\p{N}](?:[\p{L}\p{N}_:-]{0,200}[\p{L}\p{N}])?)/gu;
const MAX_MENTIONS = 20;

/** Undefined where the prompt names no skill. It is empty where the host has done all that is needed. */
export async function answerTypedSkills(call: HookCall, prompt: string): Promise<string | undefined> {
  const answers: string[] = [];
  let { limit } = call;
  for (const typed of typedNames(call.view.row, prompt)) {
    const answer = await answerTyped({ ...call, limit }, typed);
    if (answer === undefined) continue;
    answers.push(answer);
    limit = limit.after(answer);
  }
  return answers.length > 0 ? paragraphs(answers) : undefined;
}

/** In the middle of a prompt, `$name` is more often a variable. It counts only in a host that takes it so itself. */
function typedNames({ listing }: Host, prompt: string): TypedName[] {
  const [start, mark = '', name = ''] = AT_THE_START.exec(prompt) ?? [];
  const first = start === undefined ? [] : [{ mark, name, args: prompt.slice(start.length).trim() }];
  if (listing.typedWith !== '$') return first;
  const others = unique([...splitCode(prompt).prose.matchAll(MENTION)].map(([, other = '']) => other));
  return [
    ...first,
    ...others
      .filter((other) => other !== name)
      .slice(0, MAX_MENTIONS)
      .map((other) => ({ mark: '$', name: other })),
  ];
}

async function answerTyped(
  { view, context, limit }: HookCall,
  { mark, name, args }: TypedName,
): Promise<string | undefined> {
  const { snapshot, row } = view;
  if (mark === '/' && row.ownCommands?.includes(name)) return '';
  const file = mark === '/' ? findHostFile(view, 'command', name) : undefined;
  if (file && file.id === undefined) return '';
  const lookup = snapshot.names('skill').lookUp(file?.id ?? name);
  if (lookup.outcome === 'missing') return undefined;
  if (lookup.outcome === 'ambiguous') {
    const candidates = lookup.candidates.map((entry) => snapshot.names('skill').addressOf(entry));
    return `The user typed ${mark}${name}, which could mean ${listSome(candidates, 12)}. Ask them to type the one that they mean.`;
  }

  const skill = lookup.entry;
  const text = renderSkill(context, skill);
  new AskedSkills(view).add([skill.id], args);
  context.ledger.record('skill', skill.id, disclose(''));
  // The host has read the stub already, so a skill that has changed since must be given again.
  const isStale =
    file !== undefined &&
    ((await refreshStubs(view)).includes(file.path) || wasWrittenAtStart(file.path, context.ledger));
  if (!isStale && (file || (mark === row.listing.typedWith && view.has(skill)))) {
    countUse(context, 'load', [skill]);
    // Codex loads its own skills, but fills in nothing.
    const line = `In the skill ${skill.id}, $ARGUMENTS stands for: ${args}`;
    return mark === '$' && args && text.includes('$ARGUMENTS') && limit.fits(line) ? line : '';
  }

  const opening =
    args === undefined
      ? `The user's message has ${mark}${name}, which is the name of the skill ${skill.id}. If they mean that skill,`
      : `The user started the skill ${skill.id} by typing ${mark}${name}. ${isStale ? 'Whatever is said of it above,' : 'So'}`;
  const whole = `${opening} follow it:\n${fillArguments(text, args ?? '')}`;
  const survives = !row.hooks?.escapesTags || !/[<>]/.test(whole.replace(/<\/?skill_content[^>]*>/g, ''));
  if (survives && limit.fits(whole)) {
    countUse(context, 'load', [skill]);
    return whole;
  }
  return `${opening} load it before anything else, and follow it: ${context.hints.load([snapshot.names('skill').addressOf(skill)])}.`;
}

/** The host may read its commands before the hook of a session's start has written them. */
function wasWrittenAtStart(path: string, ledger: Ledger): boolean {
  return ledger.entries.some(({ kind, id }) => kind === 'context' && id.split('\n').includes(path));
}
