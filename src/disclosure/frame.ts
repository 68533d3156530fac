import { escapeXml } from '../util/escape.js';

const OUR_TAGS = /<(?=\/?(?:skill_(?:content|resources)|workflow_(?:instructions|step)|project_file)\b)/gi;

type FrameTag = 'skill_content' | 'workflow_instructions' | 'workflow_step' | 'project_file';

/** Marks where someone's text starts and ends. Only our own tags are escaped: the rest must reach the model as written. */
export function frame(tag: FrameTag, name: string, content: string): string {
  return `<${tag} name="${escapeXml(name)}">\n${content.replace(OUR_TAGS, '&lt;')}\n</${tag}>`;
}
