// Shows one section of solutions, and in it the one that is picked. The address has the `pair`, and
// the solution to `pick` or the reader's own `scores`, and the `section` of the costs.
/* global address, listenForPicks, markPicked, ScoreForm, Table, unpack */
'use strict';

class Solutions {
  constructor(section) {
    this.section = section;
    this.answer = section.querySelector('.answer');
    this.figures = [...section.querySelectorAll('figure svg')];
    this.menu = section.querySelector('.section');
    if (this.menu) this.menu.onchange = () => address.set({section: this.menu.selectedIndex});
    const pick = (key, passing) => {
      const stays = this.menu && this.placesOf(key)[this.menu.selectedIndex];
      const section = stays ? this.menu.selectedIndex : '';
      address.set({pick: key, scores: '', section, [this.table.pageName]: ''}, passing);
    };
    this.table = new Table(section.querySelector('.table'), pick);
    for (const svg of this.figures) listenForPicks(svg, pick);
  }

  /** Where a solution lies in each plane; empty where it does not. */
  placesOf(key) {
    return this.table.rows[key] ? this.table.rows[key].data.split(';').slice(1) : [];
  }

  /** The one that the address names, or else the first that has the solution. */
  showSection(key) {
    const index = address.get('section') ? address.index('section', this.menu.length) :
                                           Math.max(0, this.placesOf(key).findIndex(Boolean));
    this.menu.selectedIndex = index;
    this.figures.slice(1).forEach((svg, k) => svg.parentNode.hidden = k !== index);
  }

  /** A ring finds a mark that is too small to see. */
  placeSpots(keys) {
    for (const spot of this.section.querySelectorAll('.spot')) spot.remove();
    for (const row of keys.map(key => this.table.rows[key]).filter(Boolean)) {
      row.data.split(';').forEach((place, k) => {
        const [x, y] = place.split(' ');
        const ring = `<circle class="spot" cx="${x}" cy="${y}" r="8"/>`;
        if (place) this.figures[k].insertAdjacentHTML('beforeend', ring);
      });
    }
  }

  async showAnswers(keys) {
    this.answers =
        this.answers || (await unpack(this.section.querySelector('.answers'))).split('\f');
    const [missing, ...answers] = this.answers;
    const unseen = key => this.table.rows[key] && !this.placesOf(key).some(Boolean) ?
        '<p class="note">This one is best only at costs that the figure does not show.</p>' :
        '';
    this.answer.innerHTML = keys.map(key => unseen(key) + (answers[key] || missing)).join('');
  }

  async show(form) {
    await this.table.load();
    const typed = form && form.show(this.table.rows, this.section.dataset);
    const keys = typed || [`${address.index('pick', Infinity)}`];
    if (form && !typed) form.follow(this.table.rows[keys[0]]);
    if (this.menu) this.showSection(keys[0]);
    for (const svg of this.figures) markPicked(svg, keys);
    this.placeSpots(keys);
    await this.table.show(keys);
    if (`${keys}` === this.shown) return;
    this.shown = `${keys}`;
    await this.showAnswers(keys);
    if (address.get('pick')) this.answer.scrollIntoView({block: 'nearest'});
  }
}

{
  const sections = Array.from(document.querySelectorAll('.solutions'), each => new Solutions(each));
  const menu = document.querySelector('.pair');
  const form = menu && new ScoreForm(document.querySelector('.scores'));
  const firstPage = {pick: '', section: '', [sections[0].table.pageName]: ''};
  if (menu) {
    menu.onchange = () => address.set({pair: menu.selectedIndex, ...firstPage});
    form.onsubmit = scores => address.set({scores, ...firstPage});
  }
  address.watch(() => {
    const index = address.index('pair', sections.length);
    if (menu) menu.selectedIndex = index;
    sections.forEach(({section}, k) => section.hidden = k !== index);
    return sections[index].show(form);
  });
}
