import { formatCount } from '../../../util/wording.js';
import type { Line, Panel } from '../shapes.js';
import { element, find, linkTo } from './dom.js';
import { setState, stateOf, watch } from './state.js';

export const NO_SELECTION = { skill: null, agent: null, workflow: null };

export function showPanels(panels: readonly Panel[]): void {
  const dialog = find<HTMLDialogElement>('#panel');
  const close = (): void => setState(NO_SELECTION);
  dialog.addEventListener('cancel', close);
  // The content fills the dialog, so a click on the dialog itself is one on its backdrop.
  dialog.addEventListener('click', ({ target }) => target === dialog && close());
  watch(Object.keys(NO_SELECTION), () => {
    const chosen = new Map(Object.keys(NO_SELECTION).map((kind) => [kind, stateOf(kind)]));
    const panel = panels.find(({ kind, id }) => chosen.get(kind) === id);
    if (!panel) return dialog.close();
    const button = element('button', { type: 'button', className: 'close', onclick: close }, 'Close');
    dialog.replaceChildren(drawPanel(panel, button));
    if (!dialog.open) dialog.showModal();
    button.focus();
  });
}

function drawPanel({ kind, id, description, warning, figures, fields, lists }: Panel, close: HTMLElement): HTMLElement {
  const costs = figures.map(([label, tokens, colour]) =>
    element('div', {}, element('dt', { className: `key ${colour}` }, label), element('dd', {}, formatCount(tokens))),
  );
  return element(
    'article',
    {},
    element('header', {}, element('p', { className: 'eyebrow' }, kind), close),
    element('h2', { id: 'panel-title' }, id),
    warning !== undefined && element('p', { className: 'notice' }, warning),
    element('p', {}, description),
    element('dl', { className: 'figures' }, ...costs),
    element(
      'dl',
      { className: 'fields' },
      ...fields.flatMap(([label, value]) => [element('dt', {}, label), element('dd', {}, value)]),
    ),
    ...lists.flatMap(([title, lines]) => [element('h3', {}, title), element('ul', {}, ...lines.map(drawLine))]),
  );
}

function drawLine({ text, note, tokens, opens }: Line): HTMLElement {
  return element(
    'li',
    {},
    element('span', {}, opens ? linkTo(opens, text) : text, note !== undefined && element('small', {}, note)),
    tokens !== undefined && element('b', {}, formatCount(tokens)),
  );
}
