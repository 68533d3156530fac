type Direction = readonly [across: number, down: number];

const DIRECTIONS: Readonly<Record<string, Direction>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const SIDESTEP_COST = 3;

/** Makes the map one stop for Tab, with the arrow keys moving among its buttons. */
export function moveWithArrows(map: HTMLElement): void {
  const buttons = (): HTMLElement[] => [...map.querySelectorAll('button')];
  map.addEventListener('focusin', ({ target }) => {
    for (const button of buttons()) button.tabIndex = button === target ? 0 : -1;
  });
  map.addEventListener('keydown', (event) => {
    const direction = DIRECTIONS[event.key];
    if (!(event.target instanceof HTMLElement) || event.altKey || event.metaKey) return;
    const next = direction
      ? neighbour(buttons(), event.target, direction)
      : { Home: buttons()[0], End: buttons().at(-1) }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}

/** The nearest button that lies wholly in the given direction, preferring one that lines up with `from`. */
function neighbour(buttons: readonly HTMLElement[], from: HTMLElement, [across, down]: Direction): HTMLElement {
  const start = from.getBoundingClientRect();
  let best = { button: from, cost: Number.POSITIVE_INFINITY };
  for (const button of buttons) {
    const box = button.getBoundingClientRect();
    const horizontal = Math.max(box.left - start.right, start.left - box.right);
    const vertical = Math.max(box.top - start.bottom, start.top - box.bottom);
    const [ahead, aside] = across === 0 ? [vertical, horizontal] : [horizontal, vertical];
    const isThatWay = (box.x - start.x) * across + (box.y - start.y) * down > 0 && ahead > -1;
    const cost = ahead + SIDESTEP_COST * Math.max(0, aside + 1);
    if (isThatWay && cost < best.cost) best = { button, cost };
  }
  return best.button;
}
