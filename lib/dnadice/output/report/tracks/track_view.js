// Zooms as a map does: chooses among tiles that were drawn at several scales, and places them.
/* exported TrackView */
/* global grouped, unpack */
'use strict';

/** The height in pixels, at `x`, of a path of steps. */
function heightAt(path, x) {
  let reached = 0;
  let height = 0;
  for (const [, right, down] of path.getAttribute('d').matchAll(/h(\d+)v(-?\d+)/g)) {
    reached += Number(right);
    if (reached > x) break;
    height -= down;
  }
  return height;
}

class TrackView {
  constructor(section) {
    this.section = section;
    this.svg = section.querySelector('svg');
    this.view = section.querySelector('.view');
    this.left = this.view.x.baseVal.value;
    this.fullWidth = this.view.width.baseVal.value;
    this.ruler = section.querySelector('.ruler');
    this.tick = this.ruler.firstElementChild;
    this.frames = [...section.querySelectorAll('.frame')];
    this.tiles = [...section.querySelectorAll('.tile')].map(source => {
      const [record, level, start, end] = source.dataset.place.split(' ').map(Number);
      return {source, record, level, start, end};
    });
    // The text keeps its size on a narrow screen, and the tracks shorten.
    this.svg.removeAttribute('viewBox');
    this.svg.setAttribute('width', '100%');
  }

  shareAt(event) {
    return (event.clientX - this.svg.getBoundingClientRect().x - this.left) / this.width;
  }

  /** `picked` is a range to mark, or null. */
  async show(record, start, span, picked) {
    const level = this.frames.findIndex(frame => span >= Number(frame.dataset.leastSpan));
    const tiles = this.tiles.filter(tile => tile.record === record && tile.level === level)
                      .filter(tile => tile.start < start + span && tile.end > start);
    await Promise.all(tiles.map(tile => this.load(tile)));
    this.shown = tiles;
    this.width = Math.max(1, Math.min(this.fullWidth, this.section.clientWidth - this.left));
    this.view.setAttribute('width', this.width);
    const scale = this.width / span;
    const pixel = position => (position - start) * scale;
    for (const tile of tiles) {
      tile.group.setAttribute('transform', `matrix(${scale} 0 0 1 ${pixel(tile.start)} 0)`);
    }
    this.view.replaceChildren(...tiles.map(tile => tile.group));
    this.frames.forEach(
        (frame, k) => frame.setAttribute('display', k === level ? 'inline' : 'none'));
    this.section.querySelector('.caption').textContent = this.frames[level].dataset.caption;
    this.placeTicks(start, span, pixel);
    this.placeSpot(picked ? [pixel(picked.start), pixel(picked.end)] : [0, 0]);
  }

  async load(tile) {
    if (tile.group) return;
    const group = tile.group = document.createElementNS(this.svg.namespaceURI, 'g');
    group.innerHTML = await unpack(tile.source);
  }

  placeTicks(start, span, pixel) {
    const labelWidth = 7 * grouped(Math.round(start + span)).length;
    const least = Math.max(1, span * Math.max(labelWidth + 12, this.width / 8) / this.width);
    const step =
        [1, 2, 5, 10].map(x => x * 10 ** Math.floor(Math.log10(least))).find(x => x >= least);
    const room = Math.min(this.width, this.section.clientWidth - this.left - labelWidth / 2);
    this.ruler.replaceChildren();
    for (let at = Math.ceil(start / step) * step; pixel(at) <= room; at += step) {
      const tick = this.ruler.appendChild(this.tick.cloneNode(true));
      tick.setAttribute('transform', `translate(${pixel(at)})`);
      tick.querySelector('text').textContent = grouped(at);
    }
  }

  placeSpot(ends) {
    const [from, to] = ends.map(x => Math.min(Math.max(x, 0), this.width));
    const spot = this.svg.querySelector('.spot');
    spot.setAttribute('x', this.left + from);
    spot.setAttribute('width', to - from);
  }

  /** What the paths of one kind, which are `lane`, `posterior` or `gap`, show at a position. */
  valuesAt(kind, position) {
    const tile = this.shown.find(each => each.start <= position && position < each.end);
    return Array.from(tile ? tile.group.querySelectorAll(`.${kind}`) : [], path => {
      const {name, unit = 1} = path.dataset;
      return {name, value: unit * heightAt(path, position - tile.start)};
    });
  }

  /** Each is drawn as the sum of itself and those after it. The largest comes first. */
  posteriorsAt(position) {
    const stack = this.valuesAt('posterior', position);
    return stack
        .map(({name, value}, k) => ({name, value: value - (stack[k + 1] || {value: 0}).value}))
        .sort((a, b) => b.value - a.value);
  }
}
