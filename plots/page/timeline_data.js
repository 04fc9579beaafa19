// The timeline's data. Times are nanoseconds from the trace's start. Its tables:
//   about: start, end, bins, note; kinds: name (of the parts of a location's time)
//   stretches: start, end. In these the page has every call; elsewhere only the longest.
//   rows: name, shares (for each bin and kind, one base-64 digit of 63ths), and how many of the
//     states, calls, waits and messages are this row's. Those four lists go row by row, and give
//     an item's time as its `gap` from the end of the one before and its `length`.
//   states: kind; calls: depth, path; messages: receiver (a row), bytes
//   waits: path, pattern, cause (a row), and what that did: doing (a text), doing_length, own_wait
//   paths: parent, name, site (the last two are texts); texts: text
//   critical_path: gap (from the start of the leg before), row; iterations: number, start, length
//   for each gauge, one table of name, unit and key, which names another of start, end and value
//   command: before, after
/* exported TimelineData, firstEndingAfter, WHOLE_SHARE */
"use strict";

const WHOLE_SHARE = 63;
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

// Of positions low..high, whose `endOf` ascends.
function firstEndingAfter(time, endOf, low, high) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (endOf(middle) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Adds start, end and row for each item, and first[row] for each row and one more.
function placeInTime(list, counts) {
  const size = list.gap.length;
  Object.assign(list, {
    start: new Float64Array(size), end: new Float64Array(size), row: new Int32Array(size),
    first: [0],
  });
  let at = 0;
  counts.forEach((count, row) => {
    for (let time = 0, left = count; left > 0; left--, at++) {
      list.start[at] = time + list.gap[at];
      list.end[at] = time = list.start[at] + list.length[at];
      list.row[at] = row;
    }
    list.first.push(at);
  });
  return list;
}

function decodeShares(texts) {
  const values = new Uint8Array(128);
  for (let digit = 0; digit < DIGITS.length; digit++) values[DIGITS.charCodeAt(digit)] = digit;
  return texts.map((text) => {
    const shares = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) shares[i] = values[text.charCodeAt(i)];
    return shares;
  });
}

class TimelineData {
  constructor(tables) {
    const { about, rows, stretches, critical_path: path } = tables;
    let time = 0;
    Object.assign(this, {
      start: about.start[0], end: about.end[0], bins: about.bins[0], note: about.note[0],
      kinds: tables.kinds.name, names: rows.name, shares: decodeShares(rows.shares),
      stretches: stretches.start.map((start, i) => ({ start, end: stretches.end[i] })),
      paths: tables.paths, texts: tables.texts.text, iterations: tables.iterations,
      legs: { row: path.row, start: path.gap.map((gap) => (time += gap)) },
      gauges: Object.values(tables).filter((table) => table.key)
        .map((track) => ({ ...track, ...tables[track.key[0]] })),
      command: tables.command, levelsByRow: [],
    });
    for (const list of ["states", "calls", "waits", "messages"]) {
      this[list] = placeInTime(tables[list], rows[list]);
    }
    this.sums = new Float32Array(this.bins * this.kinds.length); // of the shares of all rows
    for (const row of this.shares) for (let i = 0; i < row.length; i++) this.sums[i] += row[i];
    this.binLength = (this.end - this.start) / this.bins;
  }

  // A row's calls by depth, each list in order of time.
  levels(row) {
    if (!this.levelsByRow[row]) {
      const levels = this.levelsByRow[row] = [];
      for (let call = this.calls.first[row]; call < this.calls.first[row + 1]; call++) {
        while (levels.length <= this.calls.depth[call]) levels.push([]);
        levels[this.calls.depth[call]].push(call);
      }
    }
    return this.levelsByRow[row];
  }

  functionOf(path) {
    return this.texts[this.paths.name[path]];
  }

  callOf(path) {
    const site = this.paths.site[path];
    return site === null ? this.functionOf(path) : `${this.functionOf(path)} (${this.texts[site]})`;
  }

  callersOf(path) {
    const names = [];
    for (let at = this.paths.parent[path]; at !== null; at = this.paths.parent[at]) {
      names.push(this.functionOf(at));
    }
    return names.reverse();
  }

  hasDetail(from, to) {
    return this.stretches.some(({ start, end }) => start <= from && to <= end);
  }

  // The longest of `items` that comes within `reach` of `time`; one that holds it wins. Or -1.
  nearest(list, items, time, reach) {
    let best = -1;
    for (const item of items) {
      if (list.start[item] <= time && time < list.end[item]) return item;
      const isNear = list.start[item] <= time + reach && list.end[item] >= time - reach;
      if (isNear && (best < 0 || list.length[item] > list.length[best])) best = item;
    }
    return best;
  }

  * itemsOf(list, row) {
    for (let item = list.first[row]; item < list.first[row + 1]; item++) yield item;
  }

  // The longest waits, without those of a group that all wait for the same thing.
  worstWaits(count) {
    const { length, cause, start, end } = this.waits, worst = [];
    for (const wait of Array.from(length.keys()).sort((a, b) => length[b] - length[a])) {
      const isAlike = (other) => cause[other] === cause[wait] && start[wait] < end[other] &&
        start[other] < end[wait];
      if (!worst.some(isAlike) && worst.push(wait) === count) break;
    }
    return worst;
  }
}
