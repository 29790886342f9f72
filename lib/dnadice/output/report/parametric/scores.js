// Finds the vertices that are best at the reader's own scores. It counts in halves of a thousandth,
// so that a tie is exact.
/* exported ScoreForm */
/* global address, grouped */
'use strict';

class ScoreForm {
  constructor(form) {
    this.inputs = [...form.querySelectorAll('input')];
    this.verdict = document.querySelector('.verdict');
    this.counts = form.dataset.counts.split(' ');
    this.hasMatches = this.counts[0] === 'match';
    // Each is the least that a sum may be, then the factors of the costs in it.
    this.limits =
        form.dataset.limits.split(';').filter(Boolean).map(text => text.split(' ').map(Number));
    form.onsubmit = event => {
      event.preventDefault();
      this.onsubmit(this.inputs.map(input => input.value).join('_'));
    };
  }

  /** In a global alignment, what matches earn is lost by the other columns. */
  costsOf(scores) {
    const lost = name => this.hasMatches || name === 'gap' ? 0 : name === 'space' ? 0.5 : 1;
    return this.counts.map(name => scores[name] + lost(name) * scores.match);
  }

  /** The form never seems to stand for an alignment that its scores do not give. */
  follow(row) {
    if (!address.get('pick') || !row) {
      if (this.isFilled) this.inputs[0].form.reset();
      this.verdict.textContent =
          'Shown is the alignment with the largest share, which need not be best at these scores.';
    } else {
      // A row ends in costs, which are scores if matches earn nothing more.
      const scores = [0, ...row.cells.at(-1).split(', ')].slice(-this.inputs.length);
      this.inputs.forEach((input, k) => input.value = scores[k]);
    }
    this.isFilled = address.get('pick') !== '';
  }

  /** Returns the keys of the best rows, or null if the address has no scores. */
  show(rows, section) {
    const typed = address.get('scores');
    this.verdict.textContent = '';
    if (!typed) return null;
    this.isFilled = true;
    this.inputs.forEach((input, k) => input.value = typed.split('_')[k] || '');
    if (!this.inputs.every(input => input.validity.valid)) return null;
    const scores = Object.fromEntries(
        this.inputs.map(({name, value}) => [name, 2 * Math.round(1000 * value)]));
    const costs = this.costsOf(scores);
    const total = factors => costs.reduce((sum, cost, k) => sum + cost * factors[k], 0);
    if (costs.every(cost => cost === 0) ||
        this.limits.some(([least, ...factors]) => total(factors) < least)) {
      const named = this.counts.map((name, k) => `${name} ${costs[k] / 2000}`).join(', ');
      this.verdict.textContent =
          `These scores are the costs ${named}, which lie outside the range that was searched.`;
      return [];
    }
    // A row has its share, then its counts. Matches earn their cost.
    const totals = rows.map(
        ({cells}) =>
            total(this.counts.map((name, k) => name === 'match' ? -cells[k + 1] : cells[k + 1])));
    const least = totals.reduce((a, b) => Math.min(a, b));
    const keys = rows.filter((row, k) => totals[k] === least).map(row => row.key);
    const score = ((this.hasMatches ? 0 : scores.match * section.letters / 2) - least) / 2000;
    const among = 'partial' in section ?
        `Of the ${grouped(rows.length)} vertices that the table has room for, ` :
        'At these scores, ';
    const found = keys.length === 1 ? 'one vertex is best' : `${keys.length} vertices tie`;
    this.verdict.textContent =
        `${among}${found}${Number.isNaN(score) ? '' : `, with the score ${score}`}.`;
    return keys;
  }
}
