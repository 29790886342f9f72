// Tables that sort and leaf, and whose rows can be picked.
/* exported Table */
/* global address, grouped, stepOf, unpack */
'use strict';

/** Sorts as numbers if the whole column is numbers, and otherwise puts chr2 before chr10. */
function sortedRows(rows, column, sign) {
  const cells = rows.map(row => row.cells[column]);
  const number = cell =>
      Number(cell.replace(/,/g, '').replace('−', '-').replace('∞', 'Infinity') || -Infinity);
  let keys = cells.map(number);
  if (keys.some(Number.isNaN)) {
    const names = [...new Set(cells)].sort(new Intl.Collator('en', {numeric: true}).compare);
    const ranks = new Map(names.map((name, rank) => [name, rank]));
    keys = cells.map(cell => ranks.get(cell));
  }
  return [...rows.keys()].sort((a, b) => sign * (keys[a] - keys[b])).map(index => rows[index]);
}

class Table {
  /** With `pick(key, passing)`, rows can be picked. A row's key is its place before any sorting. */
  constructor(element, pick) {
    this.element = element;
    this.pick = pick;
    // What is picked shows above the table, and both should fit on a screen.
    this.pageSize = pick ? 10 : 20;
    this.sortName = `${element.dataset.name}.sort`;
    this.pageName = `${element.dataset.name}.page`;
    this.body = element.querySelector('tbody');
    this.headings = [...element.querySelectorAll('th')];
    [this.previous, this.next, this.status] = element.querySelector('nav').children;
    this.listen();
  }

  listen() {
    this.headings.forEach((heading, column) => heading.onclick = () => {
      const sign = heading.ariaSort === 'ascending' ? -1 : 1;
      address.set({[this.sortName]: sign * (column + 1), [this.pageName]: 1});
    });
    this.previous.onclick = () => address.set({[this.pageName]: this.page});
    this.next.onclick = () => address.set({[this.pageName]: this.page + 2});
    if (!this.pick) return;
    this.body.onclick = event => this.pick(event.target.closest('tr').dataset.key);
    this.body.onkeydown = event => {
      const step = stepOf(event);
      const row = this.kept[this.page * this.pageSize + event.target.sectionRowIndex + step];
      if (!row || !(step || event.key === 'Enter' || event.key === ' ')) return;
      event.preventDefault();
      this.pick(row.key, step !== 0);
    };
  }

  async load() {
    if (!this.rows) {
      const lines = (await unpack(this.element.querySelector('.rows'))).split('\n').slice(0, -1);
      this.rows = lines.map((line, index) => {
        const [data, ...cells] = line.split('\t');
        return {key: `${index}`, data, cells};
      });
    }
    return this.rows;
  }

  sort() {
    const order = Number(address.get(this.sortName)) || 0;
    if (order === this.order) return;
    const column = Math.abs(order) - 1;
    this.order = order;
    this.sorted = this.headings[column] ? sortedRows(this.rows, column, order) : this.rows;
    this.headings.forEach((heading, k) => {
      heading.ariaSort = k !== column ? null : order > 0 ? 'ascending' : 'descending';
    });
  }

  /** Shows the page that the address names, or else that of the first picked row. */
  async show(picked = [], keeps = () => true) {
    await this.load();
    this.sort();
    const rows = this.kept = this.sorted.filter(keeps);
    const place = Math.max(0, rows.findIndex(row => row.key === picked[0]));
    const asked = address.index(this.pageName, Infinity) - 1;
    const last = Math.max(0, Math.ceil(rows.length / this.pageSize) - 1);
    this.page = Math.min(asked >= 0 ? asked : Math.floor(place / this.pageSize), last);
    const first = this.page * this.pageSize;
    const shown = rows.slice(first, first + this.pageSize);
    this.fill(shown, picked);
    this.previous.disabled = this.page === 0;
    this.next.disabled = this.page === last;
    this.status.parentNode.hidden =
        last === 0 && rows.length === this.rows.length && rows.length > 0;
    const all =
        rows.length < this.rows.length ? ` that match, of ${grouped(this.rows.length)}` : '';
    this.status.value = rows.length ?
        `Rows ${first + 1} to ${first + shown.length} of ${grouped(rows.length)}${all}` :
        this.rows.length ? 'No row matches' :
                           'None was found';
  }

  fill(rows, picked) {
    const hadFocus = this.body.contains(document.activeElement);
    this.body.replaceChildren();
    for (const {key, cells} of rows) {
      const row = this.body.insertRow();
      for (const cell of cells) row.insertCell().textContent = cell;
      if (!this.pick) continue;
      row.dataset.key = key;
      row.tabIndex = 0;
      if (!picked.includes(key)) continue;
      row.className = 'chosen';
      row.ariaCurrent = 'true';
      if (hadFocus) row.focus({preventScroll: true});
    }
  }
}

// A table within a section belongs to that section's script.
for (const element of document.querySelectorAll('main > .table')) {
  const table = new Table(element);
  address.watch(() => table.show());
}
