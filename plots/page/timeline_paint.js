// Drawing the timeline: ruler, iterations, rows with their calls, messages, path and gauges.
/* global sharpContext, fitText, nameColour, showIn, firstEndingAfter, StripPainter */
/* exported paintTimeline, paintWholeRun, HEAD_HEIGHT, LEVEL_HEIGHT, GAUGE_HEIGHT, LABELLED_ROW,
   MOST_DEPTH */
"use strict";

const HEAD_HEIGHT = 36, LEVEL_HEIGHT = 15, GAUGE_HEIGHT = 46, WHOLE_RUN_HEIGHT = 30;
const LABELLED_ROW = 11; // pixels that a row needs for its name and for stacked shares
const MOST_DEPTH = 64, MOST_DRAWN_MESSAGES = 250;
const INK = "#1f2328", SOFT = "#59636e", RULE = "#d9dee4";

function paintRuler(context, view) {
  const least = (view.to - view.from) * 100 / view.width;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = Math.max(decade * [1, 2, 5, 10].find((digit) => digit * decade >= least), 1);
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]]
    .find(([from]) => view.to >= from || from === 1);
  const decimals = Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0);
  for (let time = Math.ceil(view.from / step) * step; time <= view.to; time += step) {
    const x = Math.round(view.x(time)), text = `${(time / size).toFixed(decimals)} ${unit}`;
    context.fillStyle = RULE;
    context.fillRect(x, 0, 1, HEAD_HEIGHT);
    context.fillStyle = SOFT;
    if (fitText(text, view.gutter + view.width - x - 3) === text) context.fillText(text, x + 3, 8);
  }
}

function paintIterations(context, view) {
  const { number, start, length } = view.data.iterations;
  const labelled = [];
  const first = firstEndingAfter(view.from, (i) => start[i] + length[i], 0, start.length);
  for (let i = first, free = -Infinity; i < start.length && start[i] < view.to; i++) {
    const left = Math.max(view.x(start[i]), view.gutter), right = view.x(start[i] + length[i]);
    context.fillStyle = number[i] % 2 ? "#e9edf1" : "#d3dbe3";
    if (right - left >= 2) context.fillRect(left, 18, Math.min(right - left, view.width), 15);
    if (left < free) continue;
    labelled.push([number[i], left]);
    free = left + 7 * `${number[i]}`.length + 24;
  }
  context.fillStyle = INK;
  for (const [label, left] of labelled) {
    context.fillRect(left, 18, 1, 15);
    context.fillText(label, left + 3, 26);
  }
}

function paintStrips(context, view, first, end) {
  const isTall = view.rowHeight >= LABELLED_ROW, lines = isTall ? view.rowHeight - 2 : 1;
  const strips = view.strips.paint(first, end - first, lines, view.width, view.from, view.to);
  context.imageSmoothingEnabled = view.rowHeight < 1;
  if (!isTall) {
    context.drawImage(strips, view.gutter, view.y(first), view.width, view.y(end) - view.y(first));
    return;
  }
  for (let row = first; row < end; row++) {
    context.drawImage(strips, 0, (row - first) * lines, view.width, lines,
      view.gutter, Math.round(view.y(row)), view.width, lines);
  }
}

// Calls thinner than a pixel or two become one grey box with their neighbours.
function paintLevel(context, view, level, y) {
  const { start, end, path } = view.data.calls;
  let crowd = null;
  const endCrowd = () => {
    if (!crowd) return;
    context.fillStyle = "#b8c0c9";
    context.fillRect(crowd.left, y, Math.max(crowd.right - crowd.left, 0.6), LEVEL_HEIGHT - 1);
    crowd = null;
  };
  const first = firstEndingAfter(view.from, (i) => end[level[i]], 0, level.length);
  for (let i = first; i < level.length && start[level[i]] < view.to; i++) {
    const left = Math.max(view.x(start[level[i]]), view.gutter);
    const right = Math.min(view.x(end[level[i]]), view.gutter + view.width);
    if (crowd && (left > crowd.right + 1 || right - left >= 2)) endCrowd();
    if (right - left < 2) {
      crowd = { left: crowd ? crowd.left : left, right };
      continue;
    }
    const name = view.data.functionOf(path[level[i]]);
    if (!view.colours.has(name)) view.colours.set(name, nameColour(name));
    context.fillStyle = view.colours.get(name);
    context.fillRect(left, y, right - left - 0.6, LEVEL_HEIGHT - 1);
    if (right - left < 28) continue;
    context.fillStyle = INK;
    context.fillText(fitText(name, right - left - 4), left + 2, y + LEVEL_HEIGHT / 2);
  }
  endCrowd();
}

// Returns false if there are too many to tell apart.
function paintMessages(context, view) {
  const { start, end, row, receiver } = view.data.messages, shown = [];
  for (let i = 0; i < start.length && shown.length <= MOST_DRAWN_MESSAGES; i++) {
    if (end[i] < view.from || start[i] > view.to) continue;
    const ends = [view.middle(row[i]), view.middle(receiver[i])];
    if (Math.max(...ends) > HEAD_HEIGHT && Math.min(...ends) < view.rowsEnd) shown.push(i);
  }
  if (shown.length > MOST_DRAWN_MESSAGES) return false;
  context.strokeStyle = context.fillStyle = "rgba(51, 34, 136, 0.55)";
  context.lineWidth = 1;
  for (const i of shown) {
    context.beginPath();
    context.moveTo(view.x(start[i]), view.middle(row[i]));
    context.lineTo(view.x(end[i]), view.middle(receiver[i]));
    context.stroke();
    context.fillRect(view.x(end[i]) - 2, view.middle(receiver[i]) - 2, 4, 4);
  }
  return true;
}

// A path that turns very often is drawn without its turns, which would hide all else.
function paintPath(context, view) {
  const { start, row } = view.data.legs;
  const first = Math.max(firstEndingAfter(view.from, (i) => start[i], 0, start.length) - 1, 0);
  const end = firstEndingAfter(view.to, (i) => start[i], first, start.length);
  const showsTurns = end - first < view.width / 20;
  context.fillStyle = INK;
  for (let i = first, drawn = -Infinity; i < end; i++) {
    const left = Math.max(view.x(start[i]), 0);
    const right = i + 1 < end ? view.x(start[i + 1]) : view.gutter + view.width;
    if (row[i] === null || right < drawn + 0.5) continue;
    const y = view.middle(row[i]);
    context.fillRect(left, y - 1, Math.max(right - left, 1), 2);
    if (showsTurns && i + 1 < end && row[i + 1] !== null) {
      context.fillRect(right - 0.5, y, 1, view.middle(row[i + 1]) - y);
    }
    drawn = right;
  }
}

function paintSelection(context, view) {
  const { row, depth, start, end, cause } = view.selected;
  const left = Math.max(view.x(start), 0), right = Math.min(view.x(end), 2 * view.width);
  const frame = (y, height) => context.strokeRect(left, y, Math.max(right - left, 1), height);
  Object.assign(context, { strokeStyle: "#000", lineWidth: 2 });
  if (depth === undefined) frame(view.y(row), Math.max(view.rowHeight - 2, 2));
  else frame(view.y(row) + view.rowHeight + depth * LEVEL_HEIGHT, LEVEL_HEIGHT - 1);
  if (cause === undefined || cause === null) return;
  context.setLineDash([5, 3]);
  frame(view.y(cause), Math.max(view.y(cause + 1) - view.y(cause) - 2, 2));
  context.beginPath();
  context.moveTo(right, view.middle(cause));
  context.lineTo(right, view.middle(row));
  context.stroke();
  context.setLineDash([]);
}

function paintNames(context, view, first, end) {
  context.fillStyle = INK;
  for (let row = first, free = HEAD_HEIGHT; row < end; row++) {
    const y = view.rowHeight >= LABELLED_ROW ? view.middle(row) : view.y(row) + 6;
    if (y < free || y > view.rowsEnd - 4) continue;
    const mark = view.rowHeight < LABELLED_ROW ? "" : view.unfolded[row] ? "▾ " : "▸ ";
    const name = view.data.names[row], room = Math.floor((view.gutter - 16) / 6.2);
    context.fillText(mark + (name.length > room ? `…${name.slice(1 - room)}` : name), 0, y);
    free = y + (mark ? 0 : 28);
  }
}

function paintGauge(context, view, gauge, top) {
  const most = Math.max(...gauge.value) || 1, bottom = top + GAUGE_HEIGHT - 2;
  context.fillStyle = "#c7bfe6";
  gauge.value.forEach((value, i) => {
    const left = Math.max(view.x(gauge.start[i]), view.gutter);
    const right = Math.min(view.x(gauge.end[i]), view.gutter + view.width);
    if (left < right) context.fillRect(left, bottom, right - left + 0.5, -value / most * 30);
  });
  context.fillStyle = RULE;
  context.fillRect(view.gutter, bottom, view.width, 1);
  context.fillStyle = SOFT;
  const label = `${gauge.name[0]}, up to ${showIn(gauge.unit[0], most)}`;
  context.fillText(fitText(label, view.gutter + view.width), 0, top + 7);
}

// Returns whether all messages in sight were drawn.
function paintTimeline(canvas, view) {
  const { data } = view, height = view.rowsEnd + data.gauges.length * GAUGE_HEIGHT;
  const context = sharpContext(canvas, view.gutter + view.width, height);
  const first = view.rowAt(HEAD_HEIGHT), end = view.rowAt(view.rowsEnd - 0.01) + 1;
  paintRuler(context, view);
  paintIterations(context, view);
  context.fillStyle = SOFT;
  if (data.iterations.start.length > 0) context.fillText("iteration", 0, 26);
  paintNames(context, view, first, end);
  data.gauges.forEach((gauge, i) =>
    paintGauge(context, view, gauge, view.rowsEnd + i * GAUGE_HEIGHT));
  context.save();
  context.beginPath();
  context.rect(view.gutter, HEAD_HEIGHT, view.width, view.rowsEnd - HEAD_HEIGHT);
  context.clip();
  paintStrips(context, view, first, end);
  for (let row = first; row < end; row++) {
    (view.unfolded[row] ? data.levels(row).slice(0, MOST_DEPTH) : []).forEach((level, depth) =>
      paintLevel(context, view, level, view.y(row) + view.rowHeight + depth * LEVEL_HEIGHT));
  }
  const isWhole = !view.shows.messages || paintMessages(context, view);
  if (view.shows.path) paintPath(context, view);
  if (view.selected) paintSelection(context, view);
  context.restore();
  return isWhole;
}

// All locations together, with the stretches that have every call and the part that is in sight.
function paintWholeRun(canvas, view) {
  const { start, end, stretches } = view.data, height = WHOLE_RUN_HEIGHT;
  const context = sharpContext(canvas, view.gutter + view.width, height + 6);
  const x = (time) => view.gutter + (time - start) / (end - start) * view.width;
  if (!view.mean || view.mean.width !== view.width) {
    view.mean = new StripPainter(view.data).paintMean(height, view.width);
  }
  context.drawImage(view.mean, view.gutter, 0);
  context.fillStyle = SOFT;
  context.fillText("all", 0, height / 2);
  context.fillStyle = INK;
  for (const stretch of view.data.hasDetail(start, end) ? [] : stretches) {
    const left = x(stretch.start);
    context.fillRect(left, height + 2, Math.max(x(stretch.end) - left, 3), 3);
  }
  context.fillStyle = "rgba(255, 255, 255, 0.6)";
  context.fillRect(view.gutter, 0, x(view.from) - view.gutter, height);
  context.fillRect(x(view.to), 0, view.width, height);
  context.strokeStyle = INK;
  const inSight = Math.max(x(view.to) - x(view.from) - 1, 1);
  context.strokeRect(x(view.from) + 0.5, 0.5, inSight, height - 1);
}
