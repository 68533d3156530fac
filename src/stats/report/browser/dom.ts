import type { Selection } from '../shapes.js';

/** Children that are strings become text nodes, so no text is ever parsed as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: readonly (Node | string | false | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

export function find<Found extends HTMLElement = HTMLElement>(selector: string): Found {
  const found = document.querySelector<Found>(selector);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return found;
}

export function linkTo({ kind, id }: Selection, text: string): HTMLAnchorElement {
  return element('a', { href: `#${new URLSearchParams({ [kind]: id })}` }, text);
}

/** Fills a group with radio buttons, and returns a function that shows which is chosen. */
export function radios(
  group: HTMLElement,
  options: readonly { key: string; title: string }[],
  choose: (key: string) => void,
): (key: string) => void {
  const inputs = options.map(({ key, title }) => {
    const input = element('input', { type: 'radio', name: group.id, value: key, onchange: () => choose(key) });
    group.append(element('label', {}, input, title));
    return input;
  });
  return (key) => {
    for (const input of inputs) input.checked = input.value === key;
  };
}
