// Zooms as a map does: chooses among tiles that were drawn at several scales, and places them.
/* global unpack */
'use strict';

class TrackBrowser {
  constructor(section) {
    this.section = section;
    this.select = section.querySelector('select');
    this.input = section.querySelector('input');
    this.svg = section.querySelector('svg');
    this.view = section.querySelector('.view');
    this.left = this.view.x.baseVal.value;
    this.width = this.view.width.baseVal.value;
    this.ruler = section.querySelector('.ruler');
    this.tick = this.ruler.firstElementChild;
    this.frames = [...section.querySelectorAll('.frame')];
    this.records = section.dataset.records.split(' ').map(text => text.split('-').map(Number));
    this.tiles = [...section.querySelectorAll('.tile')].map(source => {
      const [record, level, start, end] = source.dataset.place.split(' ').map(Number);
      return {source, record, level, start, end};
    });
    this.latest = 0;
    this.listen();
    this.showRecord(0);
  }

  listen() {
    const button = name => this.section.querySelector(`button.${name}`);
    button('in').onclick = () => this.zoom(1 / 3);
    button('out').onclick = () => this.zoom(3);
    button('whole').onclick = () => this.showRecord(this.record);
    this.select.onchange = () => this.showRecord(this.select.selectedIndex);
    this.input.form.onsubmit = event => {
      event.preventDefault();
      const [from, to] = this.input.value.replace(/,/g, '').split(/[-–]/).map(Number);
      if (from <= to) this.show(from - 1, to - from + 1);
    };
    this.svg.ondblclick = event => this.zoom(1 / 4, this.shareAt(event));
    this.svg.onwheel = event => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 300), this.shareAt(event));
    };
    this.svg.onpointerdown = event => {
      const held = this.start + this.shareAt(event) * this.span;
      this.svg.setPointerCapture(event.pointerId);
      this.svg.onpointermove = move => this.show(held - this.shareAt(move) * this.span, this.span);
    };
    this.svg.onlostpointercapture = () => this.svg.onpointermove = null;
    document.addEventListener('pick', event => {
      const [, start, end] = Array.from(event.target.cells || [], cell => Number(cell.textContent));
      const flank = Math.max(500, (end - start) / 2);
      this.showRecord(Number(event.detail), end && [start - flank, end + flank]);
      this.section.scrollIntoView({block: 'nearest'});
    });
  }

  shareAt(event) {
    const point = new DOMPoint(event.clientX, event.clientY);
    return (point.matrixTransform(this.svg.getScreenCTM().inverse()).x - this.left) / this.width;
  }

  showRecord(record, part) {
    const [start, end] = part || this.records[record];
    this.select.selectedIndex = this.record = record;
    this.show(start, end - start);
  }

  zoom(factor, share = 0.5) {
    const span = Math.max(this.span * factor, TrackBrowser.leastSpan);
    this.show(this.start + share * (this.span - span), span);
  }

  async show(from, wanted) {
    const [low, high] = this.records[this.record];
    const span = this.span = Math.min(Math.max(wanted, TrackBrowser.leastSpan), high - low);
    const start = this.start = Math.min(Math.max(from, low), high - span);
    const turn = ++this.latest;
    const level = this.frames.findIndex(frame => span >= Number(frame.dataset.leastSpan));
    const tiles = this.tiles.filter(tile => tile.record === this.record && tile.level === level)
                      .filter(tile => tile.start < start + span && tile.end > start);
    const groups = await Promise.all(tiles.map(tile => this.load(tile)));
    if (turn !== this.latest) return;

    const scale = this.width / span;
    groups.forEach((group, k) => {
      group.setAttribute(
          'transform', `matrix(${scale} 0 0 1 ${(tiles[k].start - start) * scale} 0)`);
    });
    this.view.replaceChildren(...groups);
    this.frames.forEach((frame, k) => frame.setAttribute('display', k === level ? '' : 'none'));
    this.placeTicks();
    const ends = [start + 1, start + span].map(end => Math.round(end).toLocaleString('en'));
    this.input.value = ends.join('-');
  }

  load(tile) {
    if (!tile.group) {
      tile.group = unpack(tile.source).then(markup => {
        const group = document.createElementNS(this.svg.namespaceURI, 'g');
        group.innerHTML = markup;
        return group;
      });
    }
    return tile.group;
  }

  placeTicks() {
    const least = Math.max(1, this.span / 8);
    const step =
        [1, 2, 5, 10].map(x => x * 10 ** Math.floor(Math.log10(least))).find(x => x >= least);
    this.ruler.replaceChildren();
    for (let at = Math.ceil(this.start / step) * step; at <= this.start + this.span; at += step) {
      const tick = this.ruler.appendChild(this.tick.cloneNode(true));
      tick.setAttribute('transform', `translate(${(at - this.start) / this.span * this.width})`);
      tick.querySelector('text').textContent = at.toLocaleString('en');
    }
  }
}

TrackBrowser.leastSpan = 100;
document.querySelectorAll('.browser').forEach(section => new TrackBrowser(section));
