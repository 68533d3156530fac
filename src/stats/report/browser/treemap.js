// Each map is one stop for Tab, and the arrow keys move among its tiles.
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDESTEP_COST = 3;

const maps = [...document.querySelectorAll('.map')];

/** The nearest tile that lies wholly in the given direction, preferring one that lines up with `from`. */
function neighbour(tiles, from, [across, down]) {
  const start = from.getBoundingClientRect();
  const gap = (low, high, otherLow, otherHigh) => Math.max(otherLow - high, low - otherHigh);
  let best = { tile: from, cost: Number.POSITIVE_INFINITY };
  for (const tile of tiles) {
    const box = tile.getBoundingClientRect();
    const gaps = [gap(start.left, start.right, box.left, box.right), gap(start.top, start.bottom, box.top, box.bottom)];
    const [ahead, aside] = across === 0 ? gaps.reverse() : gaps;
    const isThatWay = (box.x - start.x) * across + (box.y - start.y) * down > 0 && ahead > -1;
    const cost = ahead + SIDESTEP_COST * Math.max(0, aside + 1);
    if (isThatWay && cost < best.cost) best = { tile, cost };
  }
  return best.tile;
}

function describe({ target }) {
  const tile = target.closest('.tile');
  if (tile) document.querySelector('#readout').textContent = tile.ariaLabel;
}

function findInTable({ target }) {
  const tile = target.closest('.tile');
  if (!tile) return;
  const filter = document.querySelector('#filter');
  document.querySelector('[name=table]').click();
  filter.value = tile.dataset.query;
  filter.dispatchEvent(new Event('input'));
  filter.focus();
  filter.closest('section').scrollIntoView();
}

for (const map of maps) {
  const tiles = [...map.querySelectorAll('.tile')];
  tiles[0].tabIndex = 0;
  map.addEventListener('pointerover', describe);
  map.addEventListener('click', findInTable);
  map.addEventListener('focusin', (event) => {
    for (const tile of tiles) tile.tabIndex = tile === event.target ? 0 : -1;
    describe(event);
  });
  map.addEventListener('keydown', (event) => {
    const direction = DIRECTIONS[event.key];
    const next = direction
      ? neighbour(tiles, event.target, direction)
      : { Home: tiles[0], End: tiles.at(-1) }[event.key];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
  });
}

for (const radio of document.querySelectorAll('[name=map]')) {
  radio.addEventListener('change', () => {
    for (const map of maps) map.hidden = map !== maps[radio.value];
  });
}
