import { find } from './dom.js';

const GAP = 12;

/** Shows the label of the button under the pointer, or with the focus, beside it and always within the window. */
export function attachTooltip(area: HTMLElement): void {
  const tooltip = find('#tooltip');
  const show = (event: Event): void => {
    const button = event.target instanceof Element ? event.target.closest('button') : null;
    const isPointer = event instanceof PointerEvent;
    tooltip.hidden = !button || !(isPointer || button.matches(':focus-visible'));
    if (!button) return;
    tooltip.textContent = button.ariaLabel;
    const { x, y } = isPointer ? event : button.getBoundingClientRect();
    const { offsetWidth, offsetHeight } = tooltip;
    const above = y - GAP - offsetHeight;
    tooltip.style.left = `${Math.max(0, Math.min(x + GAP, document.documentElement.clientWidth - offsetWidth - GAP))}px`;
    tooltip.style.top = `${above < 0 ? Math.max(0, y) + 2 * GAP : above}px`;
  };
  for (const type of ['pointermove', 'focusin']) area.addEventListener(type, show);
  for (const type of ['pointerleave', 'focusout', 'click']) {
    area.addEventListener(type, () => {
      tooltip.hidden = true;
    });
  }
}
