// The address holds the view, so that Back, reload and a shared link work. Controls only change the
// address, and views only follow it.
/* exported address */
'use strict';

class Address {
  constructor() {
    this.views = [];
    window.addEventListener('DOMContentLoaded', () => this.read());
    window.addEventListener('popstate', () => this.read());
  }

  watch(show) {
    this.views.push(show);
  }

  get(name) {
    return this.values.get(name) || '';
  }

  /** A whole number below `count`, whatever the address says. */
  index(name, count) {
    const index = parseInt(this.get(name), 10);
    return index >= 0 && index < count ? index : 0;
  }

  /** A run of `passing` changes, such as a drag, is one step of the history. */
  set(changes, passing = false) {
    for (const [name, value] of Object.entries(changes)) {
      if (value === '') {
        this.values.delete(name);
      } else {
        this.values.set(name, value);
      }
    }
    clearTimeout(this.timer);
    if (passing) {
      this.timer = setTimeout(() => this.write(), 300);
    } else {
      this.write();
    }
    this.show();
  }

  read() {
    clearTimeout(this.timer);
    this.values = new URLSearchParams(location.hash.slice(1));
    this.show();
  }

  write() {
    if (`${this.values}` !== location.hash.slice(1)) history.pushState(null, '', `#${this.values}`);
  }

  /** Views wait for their data, so each showing waits for the last, and only the newest runs. */
  show() {
    const run = () => this.shown === turn && Promise.all(this.views.map(show => show()));
    const turn = this.shown = Promise.resolve(this.shown).then(run, run);
  }
}

const address = new Address();
