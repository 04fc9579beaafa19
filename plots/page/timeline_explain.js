// What is under the pointer in the timeline, in words.
/* global showSeconds, showShare, showBytes, showIn, firstEndingAfter, WHOLE_SHARE, HEAD_HEIGHT,
   LEVEL_HEIGHT, GAUGE_HEIGHT */
/* exported thingAt, waitThing, windowCommand */
"use strict";

const POINTER_REACH = 3; // pixels
const MOST_CALLERS_SHOWN = 8, MOST_MESSAGES_TOLD = 3;
const NOTABLE_SHARE = 0.05;

const showLength = (length) => showSeconds(length / 1e9);

// With the digits that tell it from a time `precision` away.
function secondsText(time, precision, round = Math.round) {
  const decimals = Math.min(Math.max(Math.ceil(Math.log10(1e9 / precision)), 0), 9);
  const step = 10 ** (9 - decimals);
  return (round(time / step) * step / 1e9).toFixed(decimals);
}

function whenAndWhence(data, path, start, length) {
  const when = `From ${secondsText(start, length / 100)} s`;
  const callers = path === null ? [] : data.callersOf(path);
  if (callers.length === 0) return `${when}.`;
  const cut = callers.length > MOST_CALLERS_SHOWN ? ["…"] : [];
  return `${when}, called from ${[...cut, ...callers.slice(-MOST_CALLERS_SHOWN)].join(" > ")}.`;
}

// A thing has `lines` of text. One that can be selected also has a row, a start and an end.
function waitThing(data, wait) {
  const of = (column) => data.waits[column][wait];
  const [row, start, end, length] = ["row", "start", "end", "length"].map(of);
  const [path, pattern, cause, doing] = ["path", "pattern", "cause", "doing"].map(of);
  const [doingShare, ownWait] = [of("doing_length") / length, of("own_wait") / length];
  const where = path === null ? "" : ` in ${data.callOf(path)}`;
  const whom = cause === null ? "" : ` for ${data.names[cause]}`;
  const parts = [];
  if (doing !== null) parts.push(`spent ${showShare(doingShare)} in ${data.texts[doing]}`);
  if (ownWait > NOTABLE_SHARE) parts.push(`was itself waiting for ${showShare(ownWait)}`);
  if (ownWait > doingShare) parts.reverse();
  const lines = [`${data.names[row]} waited ${showLength(length)}${where}${whom}`];
  if (parts.length > 0) lines.push(`Of that time, ${data.names[cause]} ${parts.join(", and ")}.`);
  lines.push(`${data.texts[pattern]}. ${whenAndWhence(data, path, start, length)}`);
  return { row, start, end, cause, lines };
}

function messagesOf(data, row, from, to) {
  const { start, end, receiver, bytes, row: sender } = data.messages, told = [];
  for (let i = 0; i < start.length && told.length <= MOST_MESSAGES_TOLD; i++) {
    const size = () => (bytes[i] === null ? "a message" : showBytes(bytes[i]));
    if (sender[i] === row && start[i] >= from && start[i] <= to) {
      told.push(`Sends ${size()} to ${data.names[receiver[i]]}.`);
    } else if (receiver[i] === row && end[i] >= from && end[i] <= to) {
      told.push(`Receives ${size()} from ${data.names[sender[i]]}.`);
    }
  }
  return told.length > 0 && told.length <= MOST_MESSAGES_TOLD ? [told.join(" ")] : [];
}

function callThing(data, call) {
  const [row, start, end, length, path, depth] = ["row", "start", "end", "length", "path", "depth"]
    .map((column) => data.calls[column][call]);
  const lines = [`${data.callOf(path)} on ${data.names[row]}: ${showLength(length)}`,
    whenAndWhence(data, path, start, length), ...messagesOf(data, row, start, end)];
  return { row, start, end, depth, lines };
}

function stateThing(data, row, time) {
  const { states, calls, kinds } = data;
  const inner = data.levels(row).map((level) => data.nearest(calls, level, time, 0))
    .filter((call) => call >= 0).pop();
  const where = inner === undefined ? "" : `, within ${data.callOf(calls.path[inner])}`;
  const state = data.nearest(states, data.itemsOf(states, row), time, 0);
  if (state >= 0) {
    return { lines: [`${data.names[row]}: ${kinds[states.kind[state]]}${where}`] };
  }
  const bin = Math.min(Math.floor((time - data.start) / data.binLength), data.bins - 1);
  const parts = kinds.map((name, kind) => [name, data.shares[row][bin * kinds.length + kind]])
    .filter(([, share]) => share > 0)
    .map(([name, share]) => `${Math.round(100 * share / WHOLE_SHARE)}% ${name}`);
  return { lines: [data.names[row] + where,
    `These ${showLength(data.binLength)} are about ${parts.join(", ")}.`] };
}

function iterationThing(data, time) {
  const { number, start, length } = data.iterations;
  const at = firstEndingAfter(time, (i) => start[i] + length[i], 0, start.length);
  if (!(start[at] <= time)) return null;
  return { start: start[at], end: start[at] + length[at],
    lines: [`Iteration ${number[at]}: ${showLength(length[at])}`] };
}

function gaugeThing(gauge, time) {
  const at = gauge ? gauge.start.findIndex((start, i) => start <= time && time < gauge.end[i]) : -1;
  return at < 0 ? null : { lines: [`${gauge.name[0]}: ${showIn(gauge.unit[0], gauge.value[at])}`] };
}

// Null if there is nothing.
function thingAt(view, x, y) {
  const { data } = view, time = view.time(x), reach = view.time(x + POINTER_REACH) - time;
  if (x < view.gutter) {
    return y > HEAD_HEIGHT && y < view.rowsEnd ? { lines: [data.names[view.rowAt(y)]] } : null;
  }
  if (y < HEAD_HEIGHT) return iterationThing(data, time);
  if (y >= view.rowsEnd) {
    return gaugeThing(data.gauges[Math.floor((y - view.rowsEnd) / GAUGE_HEIGHT)], time);
  }
  const row = view.rowAt(y), depth = Math.floor((y - view.y(row) - view.rowHeight) / LEVEL_HEIGHT);
  if (depth >= 0) {
    const call = data.nearest(data.calls, data.levels(row)[depth] || [], time, reach);
    return call < 0 ? null : callThing(data, call);
  }
  const wait = data.nearest(data.waits, data.itemsOf(data.waits, row), time, reach);
  return wait < 0 ? stateThing(data, row, time) : waitThing(data, wait);
}

function windowCommand({ before, after }, from, to) {
  const precision = (to - from) / 100;
  return `${before[0]} --window ${secondsText(from, precision, Math.floor)}:${
    secondsText(to, precision, Math.ceil)} ${after[0]}`;
}
