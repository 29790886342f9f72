// What all pages share: packed text, and figures whose marks can be picked.
/* exported unpack, grouped, stepOf, listenForPicks, markPicked */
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

function grouped(number) {
  return number.toLocaleString('en');
}

/** 1 or -1 for an arrow key, which then does not scroll the page; otherwise 0. */
function stepOf(event) {
  const step = {ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1}[event.key];
  if (!step || event.altKey || event.metaKey) return 0;
  event.preventDefault();
  return step;
}

/** Calls `pick(key, passing)` at a click on a mark, or as the arrow keys step through the marks. */
function listenForPicks(svg, pick) {
  svg.tabIndex = 0;
  svg.setAttribute('role', 'application');
  svg.onclick = event => 'key' in event.target.dataset && pick(event.target.dataset.key);
  svg.onkeydown = event => {
    const step = stepOf(event);
    if (!step) return;
    const keys = Array.from(svg.querySelectorAll('[data-key]'), mark => Number(mark.dataset.key));
    const ahead = keys.filter(key => step * (key - svg.dataset.picked) > 0);
    if (ahead.length) pick(`${ahead.reduce((a, b) => step * (a - b) < 0 ? a : b)}`, true);
  };
}

function markPicked(svg, keys) {
  svg.dataset.picked = keys.length ? keys[0] : -1;
  for (const mark of svg.querySelectorAll('[data-key]')) {
    mark.classList.toggle('chosen', keys.includes(mark.dataset.key));
  }
}
