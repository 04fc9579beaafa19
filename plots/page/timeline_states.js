// The strips that show what each location does, painted pixel by pixel. A pixel that covers several
// states shows their shares, so that many short waits are not lost to what takes most of the time.
/* global firstEndingAfter, WHOLE_SHARE */
/* exported StripPainter, KIND_COLOURS, kindColour */
"use strict";

const KIND_COLOURS = {
  useful: [96, 165, 214], waiting: [230, 159, 0], transfer: [0, 158, 115],
  overhead: [204, 121, 167], idle: [240, 243, 246], unknown: [138, 146, 155],
};
const FINEST_BIN = 1.5; // in pixels: where bins are wider, any exact states are painted
const WAITING_WEIGHT = 3; // in a blend; unweighted, some waiting in work looks like unknown time

function kindColour(name) {
  return `rgb(${KIND_COLOURS[name].join(",")})`;
}

function packed(red, green, blue) {
  return (255 << 24) | (blue << 16) | (green << 8) | red;
}

class StripPainter {
  constructor(data) {
    const count = data.kinds.length;
    this.data = data;
    this.rgb = Float32Array.from(data.kinds.flatMap((name) => KIND_COLOURS[name]));
    this.colours = data.kinds.map((name) => packed(...KIND_COLOURS[name]));
    this.pure = Uint8Array.from({ length: count * count }, (_, i) =>
      (i % (count + 1) === 0 ? WHOLE_SHARE : 0));
    this.mixed = new Float32Array(count);
    this.weights = data.kinds.map((name) => (name === "waiting" ? WAITING_WEIGHT : 1));
    this.blends = []; // by row: the colour of each bin
    this.canvas = document.createElement("canvas");
  }

  // Returns a canvas with a strip of `lines` for each of `count` rows from `firstRow`. A strip of
  // one line blends its shares; a taller one stacks them.
  paint(firstRow, count, lines, width, from, to) {
    const image = this.begin(count * lines, width, lines, from, to);
    for (let row = 0; row < count; row++) {
      this.offset = row * lines * width;
      this.paintRow(firstRow + row);
    }
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    return this.canvas;
  }

  // The same for one strip of the mean over all rows and the whole run.
  paintMean(lines, width) {
    const { sums, start, end } = this.data;
    const image = this.begin(lines, width, lines, start, end);
    this.offset = 0;
    this.addBins(sums, start, end);
    this.flush();
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    return this.canvas;
  }

  begin(height, width, lines, from, to) {
    if (!this.image || this.image.width !== width || this.image.height !== height) {
      Object.assign(this.canvas, { width, height });
      this.image = new ImageData(width, height);
      this.pixels = new Int32Array(this.image.data.buffer);
    }
    Object.assign(this, { lines, width, from, to, scale: width / (to - from), column: -1 });
    this.pixels.fill(0);
    return this.image;
  }

  paintRow(row) {
    const { stretches, binLength } = this.data;
    let time = this.from;
    for (const { start, end } of binLength * this.scale > FINEST_BIN ? stretches : []) {
      if (end <= time || start >= this.to) continue;
      this.addOverview(row, time, start);
      this.addStates(row, Math.max(start, time), Math.min(end, this.to));
      time = end;
    }
    this.addOverview(row, time, this.to);
    this.flush();
  }

  // With hundreds of thin rows, blending each pixel anew is too slow to pan.
  addOverview(row, from, to) {
    const { start, binLength, bins, shares } = this.data, kinds = this.mixed.length;
    if (this.lines > 1 || binLength * this.scale < 1) {
      this.addBins(shares[row], from, to);
      return;
    }
    if (!this.blends[row]) {
      this.blends[row] = new Int32Array(bins).map((_, bin) => this.blend(shares[row], bin * kinds));
    }
    const { pixels, offset } = this, blends = this.blends[row], step = 1 / (this.scale * binLength);
    const origin = (this.from - start) / binLength + step / 2;
    const right = Math.min(Math.ceil((to - this.from) * this.scale), this.width);
    for (let x = Math.floor((from - this.from) * this.scale); x < right; x++) {
      pixels[offset + x] = blends[Math.min((origin + x * step) | 0, bins - 1)];
    }
  }

  addBins(shares, from, to) {
    const { start, binLength, bins } = this.data, kinds = this.mixed.length;
    for (let bin = Math.floor((from - start) / binLength); bin < bins && from < to; bin++) {
      const end = Math.min(start + (bin + 1) * binLength, to);
      this.add(from, end, shares, bin * kinds);
      from = end;
    }
  }

  addStates(row, from, to) {
    const { start, end, kind, first } = this.data.states;
    let at = firstEndingAfter(from, (state) => end[state], first[row], first[row + 1]);
    for (; at < first[row + 1] && start[at] < to; at++) {
      this.add(Math.max(start[at], from), Math.min(end[at], to), this.pure,
        kind[at] * this.mixed.length);
    }
  }

  // Columns that the time covers in part gather their shares until the next one begins.
  add(from, to, shares, first) {
    let left = (from - this.from) * this.scale;
    const right = Math.min((to - this.from) * this.scale, this.width), mixed = this.mixed;
    while (left < right) {
      const column = Math.floor(left), whole = Math.floor(right);
      if (column !== this.column) this.flush();
      if (left === column && whole > column) {
        this.fill(column, whole, shares, first);
        left = whole;
        continue;
      }
      const weight = Math.min(right, column + 1) - left;
      for (let kind = 0; kind < mixed.length; kind++) mixed[kind] += weight * shares[first + kind];
      this.column = column;
      left = column + 1;
    }
  }

  flush() {
    if (this.column < 0) return;
    this.fill(this.column, this.column + 1, this.mixed, 0);
    for (let kind = 0; kind < this.mixed.length; kind++) this.mixed[kind] = 0;
    this.column = -1;
  }

  blend(shares, first) {
    let total = 0, red = 0, green = 0, blue = 0;
    for (let kind = 0; kind < this.mixed.length; kind++) {
      const share = shares[first + kind] * this.weights[kind];
      total += share;
      red += share * this.rgb[3 * kind];
      green += share * this.rgb[3 * kind + 1];
      blue += share * this.rgb[3 * kind + 2];
    }
    return total > 0 ? packed(red / total, green / total, blue / total) : 0;
  }

  fill(left, right, shares, first) {
    const { pixels, lines } = this, kinds = this.mixed.length;
    let total = 0;
    for (let kind = 0; kind < kinds; kind++) total += shares[first + kind];
    for (let line = 0, kind = 0, reached = shares[first]; line < lines && total > 0; line++) {
      while (reached * lines < (line + 0.5) * total && kind + 1 < kinds) {
        reached += shares[first + ++kind];
      }
      const colour = lines > 1 ? this.colours[kind] : this.blend(shares, first);
      const start = this.offset + (lines - 1 - line) * this.width;
      for (let x = left; x < right; x++) pixels[start + x] = colour;
    }
  }
}
