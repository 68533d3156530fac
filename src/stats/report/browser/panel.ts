import { firstMatches } from '../../../util/collections.js';
import { formatCount } from '../../../util/wording.js';
import type { Line, Panel, Selection } from '../shapes.js';
import { element, find, linkTo } from './dom.js';
import { setState, stateOf, watch } from './state.js';

const KINDS = ['skill', 'agent', 'workflow'] as const;
export const NO_SELECTION = { skill: null, agent: null, workflow: null };

export function showPanels(panels: readonly Panel[]): void {
  const dialog = find<HTMLDialogElement>('#panel');
  const close = (): void => setState(NO_SELECTION);
  dialog.addEventListener('cancel', close);
  // The content fills the dialog, so a click on the dialog itself is one on its backdrop.
  dialog.addEventListener('click', ({ target }) => target === dialog && close());
  watch(KINDS, () => {
    const [chosen] = KINDS.flatMap((kind) => (stateOf(kind) === null ? [] : { kind, id: stateOf(kind) ?? '' }));
    if (!chosen) return dialog.close();
    const panel = panelOf(chosen, panels);
    const button = element('button', { type: 'button', className: 'close', onclick: close }, 'Close');
    dialog.replaceChildren(drawPanel(panel, button));
    if (!dialog.open) dialog.showModal();
    button.focus();
  });
}

/** A link may give a name without its plugin, or one that this report does not have. */
function panelOf(chosen: Selection, panels: readonly Panel[]): Panel {
  const ofKind = panels.filter(({ kind }) => kind === chosen.kind);
  const found = firstMatches(ofKind, [({ id }) => id === chosen.id, ({ id }) => id.endsWith(`:${chosen.id}`)]);
  if (found[0] && found.length === 1) return found[0];
  const lines = found.map(({ kind, id }) => ({ text: id, opens: { kind, id } }));
  const description = found.length > 0 ? '' : `This report has no such ${chosen.kind}.`;
  return { ...chosen, description, figures: [], fields: [], lists: lines.length > 0 ? [['It could mean', lines]] : [] };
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
