// Marks the solution that is picked in a figure or table, and shows one pair and its alignment.
/* global unpack */
'use strict';

for (const section of document.querySelectorAll('.regions')) {
  section.addEventListener('pick', event => {
    for (const mark of section.querySelectorAll('svg [data-key]')) {
      mark.classList.toggle('chosen', mark.dataset.key === event.detail);
    }
  });
}

/** Returns what to call when the pair comes into sight. */
function setUpPair(section) {
  const source = section.querySelector('.texts');
  const shown = section.querySelector('pre');
  let texts;
  section.addEventListener('pick', async event => {
    texts = texts || unpack(source).then(text => text.split('\f'));
    shown.textContent = (await texts)[event.detail] || shown.dataset.missing;
  });
  return () => texts ||
      section.dispatchEvent(new CustomEvent('pick', {detail: source.dataset.first}));
}

const pairs = [...document.querySelectorAll('.pair')];
const openPair = pairs.map(setUpPair);

for (const select of document.querySelectorAll('select')) {
  select.onchange = () => {
    pairs.forEach((section, k) => section.hidden = k !== select.selectedIndex);
    openPair[select.selectedIndex]();
  };
  select.onchange();
}
