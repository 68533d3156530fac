/** Whether frontmatter describes its template. If not, it belongs to the document that the template makes. */
export function describesTemplate(block: readonly string[] = []): boolean {
  return (
    block.some((line) => /^description\s*:/i.test(line)) && !block.some((line) => /^[\w-]+:\s*["']?\{\{/.test(line))
  );
}
