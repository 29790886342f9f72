// The controls of the tracks, and their table. The address has the `record`, the positions `at`,
// the row to `pick`, and the table's filters.
/* global address, findPosition, grouped, listenForPicks, markPicked, parseRange, stepOf */
/* global Table, TrackView */
'use strict';

class TrackBrowser {
  constructor(section) {
    this.section = section;
    this.view = new TrackView(section);
    this.table = new Table(section.querySelector('.table'), (...given) => this.goTo(...given));
    this.place = section.querySelector('.place').elements;
    this.filter = section.querySelector('.filter').elements;
    this.readout = section.querySelector('.readout');
    this.problem = section.querySelector('.problem');
    this.overview = document.querySelector('.overview svg');
    this.records = Array.from(this.place.record, ({dataset}) => {
      return {...dataset, start: Number(dataset.start), end: Number(dataset.end)};
    });
    this.listenToForms();
    this.listenToTracks();
    address.watch(() => this.show());
    window.addEventListener('resize', () => address.show());
  }

  listenToForms() {
    const showRecord = (record, passing) => address.set({record, at: ''}, passing);
    if (this.overview) listenForPicks(this.overview, showRecord);
    this.place.record.onchange = () => showRecord(this.place.record.selectedIndex);
    this.place.whole.onclick = () => address.set({at: ''});
    this.place.in.onclick = () => this.zoom(1 / 3);
    this.place.out.onclick = () => this.zoom(3);
    this.place.position.form.onsubmit = event => {
      event.preventDefault();
      this.goToTyped();
    };
    this.filter.find.form.onsubmit = event => {
      event.preventDefault();
      const named = this.table.kept.find(row => row.cells[0] === this.filter.find.value.trim());
      if (this.table.kept.length) this.goTo((named || this.table.kept[0]).key);
    };
    this.filter.find.form.oninput = event => {
      const {label, find, within} = this.filter;
      const filters = {label: label.value, find: find.value, within: within.checked ? 'view' : ''};
      address.set({...filters, [this.table.pageName]: ''}, event.target === find);
    };
  }

  listenToTracks() {
    const svg = this.view.svg;
    const positionAt = event => this.start + this.view.shareAt(event) * this.span;
    let held = null;
    svg.tabIndex = 0;
    svg.setAttribute('role', 'application');
    svg.ondblclick = event => this.zoom(1 / 4, this.view.shareAt(event));
    svg.onwheel = event => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 300), this.view.shareAt(event), true);
    };
    svg.onpointerdown = event => {
      held = {position: positionAt(event), x: event.clientX, dragged: false};
      svg.setPointerCapture(event.pointerId);
      this.describe(held.position);
    };
    svg.onpointermove = event => {
      if (!held) return this.describe(positionAt(event));
      held.dragged = held.dragged || Math.abs(event.clientX - held.x) > 3;
      if (held.dragged)
        this.move(held.position - this.view.shareAt(event) * this.span, this.span, true);
    };
    svg.onpointerup = () => {
      const [row] = held && !held.dragged ? this.rowsAt(held.position) : [];
      if (row) address.set(this.picking(row));
    };
    svg.onlostpointercapture = () => held = null;
    svg.onkeydown = event => {
      const factor = {'+': 1 / 2, '=': 1 / 2, '-': 2}[event.key];
      const step = stepOf(event);
      if (factor && !event.ctrlKey && !event.metaKey) this.zoom(factor, 0.5, true);
      if (step) this.move(this.start + step * this.span / 10, this.span, true);
    };
  }

  /** Sets the record, start and span to the nearest that can be shown. */
  settle(record, start, span) {
    const {start: low, end: high} = this.records[record];
    const widened = Math.max(span, TrackBrowser.leastSpan);
    this.record = record;
    this.span = Math.round(Math.min(widened, high - low));
    this.start =
        Math.round(Math.min(Math.max(start - (widened - span) / 2, low), high - this.span));
    return {record, at: `${this.start + 1}-${this.start + this.span}`};
  }

  move(start, span, passing) {
    address.set(this.settle(this.record, start, span), passing);
  }

  zoom(factor, share = 0.5, passing = false) {
    const span = Math.max(this.span * factor, TrackBrowser.leastSpan);
    this.move(this.start + share * (this.span - span), span, passing);
  }

  async goToTyped() {
    const {record, start, end, problem} =
        findPosition(this.place.position.value, this.records, this.records[this.record]);
    if (record !== undefined) address.set(this.settle(record, start, end - start));
    await address.shown;
    this.problem.textContent = problem;
  }

  goTo(key, passing) {
    const row = this.table.rows[key];
    const flank = Math.max(500, (row.end - row.start) / 2);
    const place = this.settle(row.record, row.start - flank, row.end - row.start + 2 * flank);
    address.set({...place, ...this.picking(row)}, passing);
  }

  /** What the address needs, for the table to show this row as picked. */
  picking(row) {
    const filters = this.matcher()(row) ? {} : {label: '', find: ''};
    return {...filters, pick: row.key, [this.table.pageName]: ''};
  }

  matcher() {
    const label = address.get('label');
    const text = address.get('find').trim().toLowerCase();
    const has = cell => cell.toLowerCase().includes(text);
    return row =>
               (!label || row.label === label) && (!text || has(row.cells[0]) || has(row.cells[1]));
  }

  overlaps(row, start, end) {
    return row.record === this.record && row.start < end && row.end > start;
  }

  /** The rows at a position, or failing that, one within a pixel of it. */
  rowsAt(position) {
    const at = Math.floor(position);
    const reach = Math.floor(this.span / this.view.width);
    const near = this.table.rows.filter(row => this.overlaps(row, at - reach, at + 1 + reach));
    const covering = near.filter(row => this.overlaps(row, at, at + 1));
    return covering.length ? covering : near.slice(0, 1);
  }

  /** Names the rows there. A segment that has no row is still in its lane. */
  segmentsAt(at) {
    const rows = this.rowsAt(at);
    const lanes = this.view.valuesAt('lane', at).filter(lane => lane.value > 0);
    if (rows.some(row => this.overlaps(row, at, at + 1)))
      return rows.map(row => row.cells[0]).join(', ');
    const isFull = lane => lane.value > 0.99;
    if (rows.length && lanes.every(isFull)) return `near ${rows[0].cells[0]}`;
    const named = lane => isFull(lane) ? lane.name : `${lane.name} (part of the bin)`;
    return lanes.map(named).join(', ') || 'no segment';
  }

  describe(position) {
    const at = Math.floor(position);
    if (!this.view.shown || at < this.start || at >= this.start + this.span) return;
    const parts = [`${this.records[this.record].name}:${grouped(at + 1)}`];
    if (this.view.valuesAt('gap', at).some(gap => gap.value > 0)) {
      parts.push('gap');
    } else {
      parts.push(this.segmentsAt(at));
      const posteriors = this.view.posteriorsAt(at).filter(each => each.value > 1e-6).slice(0, 3);
      const listed = posteriors.map(({name, value}) => `${name} ${value.toFixed(2)}`).join(', ');
      if (this.section.dataset.posterior === 'true') parts.push(`posterior: ${listed || '0.00'}`);
    }
    this.readout.value = parts.join(' · ');
  }

  async loadRows() {
    if (this.table.rows) return;
    for (const row of await this.table.load()) {
      const [record, label] = row.data.split(' ');
      const [start, end] = row.cells.slice(2, 4).map(Number);
      Object.assign(row, {record: Number(record), label, start, end});
    }
  }

  showControls() {
    const {record, start, span} = this;
    this.place.record.selectedIndex = record;
    const position = `${this.records[record].name}:${grouped(start + 1)}-${grouped(start + span)}`;
    // A phone's keyboard resizes the window, which must not undo the typing.
    if (position !== this.lastPosition) {
      this.place.position.value = this.lastPosition = position;
      this.place.position.size = Math.max(27, position.length + 1);
      this.problem.textContent = '';
    }
    this.filter.label.value = address.get('label');
    this.filter.find.value = address.get('find');
    this.filter.within.checked = address.get('within') !== '';
    if (this.overview) markPicked(this.overview, [`${record}`]);
  }

  async show() {
    await this.loadRows();
    const range = parseRange(address.get('at')) || {start: 0, end: Infinity};
    this.settle(
        address.index('record', this.records.length), range.start,
        Math.min(range.end - range.start, Number.MAX_SAFE_INTEGER));
    this.showControls();
    const {record, start, span} = this;
    const picked = this.table.rows[parseInt(address.get('pick'), 10)];
    const matches = this.matcher();
    const anywhere = !this.filter.within.checked;
    await this.view.show(record, start, span, picked && picked.record === record ? picked : null);
    await this.table.show(
        picked ? [picked.key] : [],
        row => matches(row) && (anywhere || this.overlaps(row, start, start + span)));
    this.describe(start + span / 2);
    if (picked && picked !== this.lastPicked) this.view.svg.scrollIntoView({block: 'nearest'});
    this.lastPicked = picked;
  }
}

TrackBrowser.leastSpan = 100;
new TrackBrowser(document.querySelector('.browser'));
