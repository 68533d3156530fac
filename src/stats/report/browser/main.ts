import type { ReportData } from '../shapes.js';
import { find } from './dom.js';
import { NO_SELECTION, showPanels } from './panel.js';
import { setState } from './state.js';
import { showTables } from './table.js';
import { showTreemap } from './treemap.js';

const data: ReportData = JSON.parse(find('#data').textContent ?? '');

if (data.skills.length > 0) showTreemap(data.skills);
showTables(data);
showPanels(data.panels);

// A link names only what it changes, so that it also works when it is copied.
document.addEventListener('click', (event) => {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const changes = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
  setState({ ...NO_SELECTION, ...(changes.tab && { q: null, rows: null }), ...changes });
  if (changes.tab) find('#items').scrollIntoView();
});
