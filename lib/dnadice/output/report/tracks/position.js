// Reads a position as the option --region does. A range alone is of the record in view.
/* exported findPosition, parseRange */
/* global grouped */
'use strict';

/** From 1500000, 1,500,000, 1.5M or 1500kb. NaN for anything else, such as 1.500. */
function parseLength(text) {
  const parts = /^((?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?(?:e\+?\d+)?)([kmg]?)b?$/i.exec(text);
  if (!parts || /^[1-9]\d{0,2}\.\d{3}$/.test(text)) return NaN;
  const length = parts[1].replace(/,/g, '') * 1000 ** ' kmg'.indexOf(parts[2].toLowerCase() || ' ');
  return Math.abs(length - Math.round(length)) < 1e-4 ? Math.round(length) : NaN;
}

/** From FROM-TO, where either may be left out, or FROM. Null for anything else. */
function parseRange(text) {
  const [from, to, more] = text.split(/[-–]/).map(part => part.trim());
  const start = from ? Math.max(parseLength(from), 1) - 1 : 0;
  const end = to ? parseLength(to) : Infinity;
  return more === undefined && !Number.isNaN(start + end) ? {start, end} : null;
}

/** Returns {name, start, end}. A record's name may itself look like a range. */
function parseRegion(text, isName, nameInView) {
  const whole = {name: text, start: 0, end: Infinity};
  if (isName(text)) return whole;
  const [, name, rest] =
      /^{(.*)}(?::(.*))?$/.exec(text) || /^(.*):(.*)$/.exec(text) || ['', nameInView, text];
  const range = parseRange(rest || '');
  if (!range && isName(name) && rest !== text)
    return {problem: `'${rest}' is not a range; write FROM-TO.`};
  return range ? {name, ...range} : whole;
}

/**
 * Returns the index of a `record` with the `start` and `end` to show, a `problem` to tell, or both.
 * Of several regions of one record, it takes the one that has most of the range.
 */
function findPosition(text, records, inView) {
  const has = (record, name) => name !== '' && (record.name === name || record.alias === name);
  const isName = name => records.some(record => has(record, name));
  const {name, start, end, problem} = parseRegion(text.trim(), isName, inView.name);
  if (problem) return {problem};
  if (end <= start) return {problem: 'The range ends before it starts; positions count from 1.'};
  const named = [...new Set([inView, ...records])].filter(record => has(record, name));
  if (!named.length) return {problem: `The page has no record '${name}'. Write NAME:FROM-TO.`};
  const overlap = record => Math.min(end, record.end) - Math.max(start, record.start);
  const best = named.reduce((a, b) => overlap(b) > overlap(a) ? b : a);
  const ranges = named.slice(0, 5).map(each => `${grouped(each.start + 1)}-${grouped(each.end)}`);
  const limits =
      `Of ${name}, the page has only ${ranges.join(', ')}${named.length > 5 ? ', …' : ''}.`;
  if (overlap(best) <= 0) return {problem: limits};
  const isCut = (start > 0 && start < best.start) || (end > best.end && end < Infinity);
  return {
    record: records.indexOf(best),
    start: Math.max(start, best.start),
    end: Math.min(end, best.end),
    problem: isCut ? limits : ''
  };
}
