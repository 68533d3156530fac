import template from './opencode-plugin.template.js?raw';

/** OpenCode has no command hooks, so it gets a plugin that asks the same questions of `skillfold hook`. */
export function openCodePlugin(words: readonly string[]): string {
  return template.replace("['WORDS']", () => JSON.stringify(words));
}
