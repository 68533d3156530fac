import { escapeXml } from '../core/escape.js';

const OUR_TAGS = /<(?=\/?(?:skill_(?:content|resources)|workflow_(?:instructions|step)|project_file)\b)/gi;

type Tag = 'skill_content' | 'workflow_instructions' | 'workflow_step' | 'project_file';

/** Marks where someone's text starts and ends. Only our own tags are escaped: the rest must reach the model as written. */
export function frame(tag: Tag, name: string, content: string): string {
  return `<${tag} name="${escapeXml(name)}">\n${content.replace(OUR_TAGS, '&lt;')}\n</${tag}>`;
}
