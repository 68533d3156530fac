import { escapeXml } from '../util/escape.js';

const OUR_TAGS = /<(?=\/?(?:skill_(?:content|resources)|workflow_(?:instructions|step)|project_file)\b)/gi;

type FrameTag = 'skill_content' | 'workflow_instructions' | 'workflow_step' | 'project_file';

/** Wraps a file's text in a tag. Only Skillfold's own tags are escaped, so the rest reaches the model as written. */
export function frame(tag: FrameTag, name: string, content: string): string {
  return `<${tag} name="${escapeXml(name)}">\n${content.replace(OUR_TAGS, '&lt;')}\n</${tag}>`;
}
