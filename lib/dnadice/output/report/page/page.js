// What all pages share: packed text, sortable tables, and "pick" events.
/* exported unpack */
/* global DecompressionStream */
'use strict';

/** The text in an element, each line of which is a gzip member in base64. */
async function unpack(element) {
  const inflate = line => {
    const bytes = Uint8Array.from(atob(line), letter => letter.charCodeAt(0));
    return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('gzip')))
        .arrayBuffer();
  };
  const parts = await Promise.all(element.textContent.split('\n').filter(Boolean).map(inflate));
  return new TextDecoder().decode(await new Blob(parts).arrayBuffer());
}

/** Sorts as numbers if the whole column is numbers, and otherwise puts chr2 before chr10. */
function sortedRows(rows, column, sign) {
  const cells = rows.map(row => row.split('\t')[column + 1]);
  let keys = cells.map(cell => Number(cell.replace(/,/g, '').replace('−', '-')));
  if (keys.some(Number.isNaN)) {
    const names = [...new Set(cells)].sort(new Intl.Collator('en', {numeric: true}).compare);
    const ranks = new Map(names.map((name, rank) => [name, rank]));
    keys = cells.map(cell => ranks.get(cell));
  }
  return [...rows.keys()].sort((a, b) => sign * (keys[a] - keys[b])).map(index => rows[index]);
}

async function setUpTable(table) {
  const pageSize = 20;
  const [previous, next, status] = table.querySelector('nav').children;
  let rows = (await unpack(table.querySelector('.rows'))).split('\n').slice(0, -1);
  let first = 0;

  const show = from => {
    const body = table.querySelector('tbody');
    const end = Math.min(from + pageSize, rows.length);
    first = from;
    body.replaceChildren();
    for (const line of rows.slice(first, end)) {
      const [key, ...cells] = line.split('\t');
      const row = body.insertRow();
      if (key) row.dataset.key = key;
      for (const cell of cells) row.insertCell().textContent = cell;
    }
    previous.disabled = first === 0;
    next.disabled = end === rows.length;
    status.value = `Rows ${first + 1} to ${end} of ${rows.length.toLocaleString('en')}`;
  };

  const headings = table.querySelectorAll('th');
  for (const heading of headings) {
    heading.onclick = () => {
      const rising = heading.ariaSort !== 'ascending';
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = rising ? 'ascending' : 'descending';
      rows = sortedRows(rows, heading.cellIndex, rising ? 1 : -1);
      show(0);
    };
  }
  previous.onclick = () => show(first - pageSize);
  next.onclick = () => show(first + pageSize);
  table.querySelector('nav').hidden = rows.length <= pageSize;
  show(0);
}

document.querySelectorAll('.table').forEach(setUpTable);

document.addEventListener('click', event => {
  const target = event.target.closest('[data-key]');
  if (!target) return;
  target.dispatchEvent(new CustomEvent('pick', {detail: target.dataset.key, bubbles: true}));
});
