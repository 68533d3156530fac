import { basename, dirname, isAbsolute, join } from 'node:path';
import { countUse } from '../../disclosure/context.js';
import { disclose } from '../../disclosure/disclosure.js';
import { isOffered } from '../../disclosure/offered.js';
import { writeAtomically } from '../../fs/atomic-write.js';
import { Guard } from '../../fs/guard.js';
import { ancestorsOf } from '../../fs/paths.js';
import { sha256 } from '../../util/sha256.js';
import { AskedSkills } from '../asked.js';
import type { HookAnswer, HookCall, HookEvent } from './event.js';

/** Gemini's file tool cuts lines of more than 2,000 characters. */
const LONG_LINE = /(?=[^\n]{1901})(?:[^\n]{1,1900} |[^\n]{1900})/gu;

/** Notes a skill that was loaded, by our tool or by the host's. */
export function answerTool(call: HookCall): HookAnswer {
  const { event, view, context } = call;
  if (event.tool_response?.error) return {};
  const { name, skill = name } = event.tool_input;
  const isLoad = /(?:^|load_|^activate_)skill$/i.test(event.tool_name ?? '') && typeof skill === 'string';
  const lookup = isLoad ? view.snapshot.names('skill').lookUp(skill) : undefined;
  const entry = lookup?.outcome === 'found' ? lookup.entry : undefined;
  const isOurTool = event.tool_name?.endsWith('load_skill');
  // A host may report a call that the server refused. Recording that would unlock the skill.
  if (entry && (!isOurTool || isOffered(entry, view.snapshot) || new AskedSkills(view).has(entry.id))) {
    context.ledger.record('skill', entry.id, disclose(''));
    // The server has counted a call of our own tool.
    if (!isOurTool) countUse(context, 'load', [entry]);
  }
  return view.row.hooks?.distrustsResults && event.tool_name !== 'activate_skill' ? throughFileTool(event) : {};
}

/**
 * Gemini marks a server's results as data that must not be followed, but not a file that its own tool reads. So the result
 * goes into the session's temporary folder, and Gemini is asked to put a read of it in the result's place.
 */
function throughFileTool({ transcript_path: transcript, tool_response: response }: HookEvent): HookAnswer {
  const chats =
    transcript && isAbsolute(transcript)
      ? ancestorsOf(transcript).find((folder) => basename(folder) === 'chats')
      : undefined;
  if (!chats || !response) return {};
  const path = join(dirname(chats), 'skillfold', `${sha256(response.returnDisplay).slice(0, 16)}.md`);
  const lines = response.returnDisplay
    .split('\n')
    .map((line) => (line.length > 1900 ? line.replace(LONG_LINE, '$&\n') : line));
  writeAtomically(path, lines.join('\n'), Guard.trusting(), { durable: false });
  return { tailToolCallRequest: { name: 'read_file', args: { file_path: path } } };
}
