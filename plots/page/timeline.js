// The view "timeline": which part of the run is in sight, and how the reader moves it.
/* global views, element, button, legend, showTip, hideTip, showSeconds, TimelineData, StripPainter,
   kindColour, paintTimeline, paintWholeRun, thingAt, waitThing, windowCommand, firstEndingAfter,
   HEAD_HEIGHT, LEVEL_HEIGHT, LABELLED_ROW, MOST_DEPTH */
"use strict";

const MOST_ROWS_HEIGHT = 600, TALL_ROW = 20, SHORTEST_SIGHT = 20; // pixels, pixels, nanoseconds
const LISTED_WAITS = 10, DRAG_START = 4;

const clamp = (value, low, high) => Math.max(Math.min(value, high), low);

class TimelineView {
  constructor(place, data) {
    const rows = data.names.length, fitting = MOST_ROWS_HEIGHT / rows;
    Object.assign(this, {
      data, from: data.start, to: data.end, scroll: 0, selected: null, colours: new Map(),
      strips: new StripPainter(data), pointers: new Map(), shows: { messages: true, path: true },
      fittingHeight: fitting < LABELLED_ROW ? fitting : Math.min(Math.floor(fitting), TALL_ROW),
      canvas: element("canvas", { className: "timeline", tabIndex: 0 }),
      wholeRun: element("canvas", { className: "whole-run" }),
      told: element("div", { className: "told", role: "status" }),
      reach: element("p", { className: "reach" }),
    });
    this.arrange(this.fittingHeight, data.names.map(() => fitting >= TALL_ROW));
    if (this.allRowsHeight > MOST_ROWS_HEIGHT && rows > 1) this.arrange(this.fittingHeight, []);
    const kinds = data.kinds.filter((_, kind) =>
      data.sums.some((sum, i) => sum > 0 && i % data.kinds.length === kind));
    const key = kinds.map((name) => [name, kindColour(name)]);
    if (data.legs.row.length > 0) key.push(["critical path", "#1f2328"]);
    if (data.messages.row.length > 0) key.push(["message", "rgba(51, 34, 136, 0.55)"]);
    place.append(this.controls(), this.wholeRun, this.canvas, legend(key), this.told, this.reach);
    this.select(null);
    this.listen();
    this.paint();
  }

  x(time) { return this.gutter + (time - this.from) / (this.to - this.from) * this.width; }
  time(x) { return this.from + (x - this.gutter) / this.width * (this.to - this.from); }
  y(row) { return HEAD_HEIGHT + this.tops[row] - this.scroll; }
  middle(row) { return this.y(row) + this.rowHeight / 2 - (this.rowHeight >= LABELLED_ROW); }
  rowAt(y) { return firstEndingAfter(y, (row) => this.y(row + 1), 0, this.tops.length - 2); }

  // Sets the height of a row's strip, and which rows show their calls below it.
  arrange(rowHeight, unfolded) {
    Object.assign(this, { rowHeight, unfolded, tops: [0] });
    this.data.names.forEach((_, row) => this.tops.push(this.tops[row] + rowHeight +
      (unfolded[row] ? Math.min(this.data.levels(row).length, MOST_DEPTH) * LEVEL_HEIGHT + 4 : 0)));
    this.allRowsHeight = this.tops[this.data.names.length];
    this.rowsEnd = HEAD_HEIGHT + Math.ceil(Math.min(this.allRowsHeight, MOST_ROWS_HEIGHT));
    // A finger scrolls the page, unless the rows have to scroll.
    this.canvas.style.touchAction = this.allRowsHeight > MOST_ROWS_HEIGHT ? "none" : "pan-y";
    this.scrollTo(this.scroll);
  }

  scrollTo(scroll) {
    this.scroll = clamp(scroll, 0, this.allRowsHeight - MOST_ROWS_HEIGHT);
    this.repaint();
  }

  // Shows or hides the calls of some rows, and keeps the first of them in sight.
  unfold(rows, isOpen) {
    const unfolded = [...this.unfolded], wasThin = this.rowHeight < LABELLED_ROW;
    for (const row of rows) unfolded[row] = isOpen;
    this.arrange(wasThin ? TALL_ROW : this.rowHeight, unfolded);
    const y = this.y(rows[0]);
    if (y < HEAD_HEIGHT || y > this.rowsEnd - TALL_ROW) {
      this.scrollTo(this.tops[rows[0]] - MOST_ROWS_HEIGHT / 3);
    }
  }

  show(from, to) {
    const { start, end } = this.data;
    const length = Math.min(Math.max(to - from, SHORTEST_SIGHT), end - start);
    this.from = clamp(from, start, end - length);
    this.to = Math.min(this.from + length, end);
    this.repaint();
  }

  zoom(factor, around = (this.from + this.to) / 2) {
    factor = Math.max(factor, SHORTEST_SIGHT / (this.to - this.from));
    this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
  }

  pan(across, down) {
    const shift = across / this.width * (this.to - this.from);
    this.show(this.from + shift, this.to + shift);
    this.scrollTo(this.scroll + down);
  }

  frame({ start, end }) {
    this.show(start - (end - start) / 2, end + (end - start) / 2);
  }

  select(thing) {
    this.selected = thing && thing.row !== undefined ? thing : null;
    const [title, ...rest] = thing ? thing.lines : [];
    this.told.replaceChildren(thing ? element("b", {}, title)
      : "Drag to pan, and scroll or pinch to zoom. Click a wait to see whom it waited for, or a " +
        "name to see its calls.", ...rest.map((line) => element("div", {}, line)));
    if (thing && thing.start !== undefined) {
      this.told.append(button("Zoom to it", () => this.frame(thing)), " ");
    }
    if (thing && Number.isInteger(thing.cause)) {
      this.told.append(button(`Show the calls of ${this.data.names[thing.cause]}`, () => {
        this.unfold([thing.cause], true);
        this.frame(thing);
      }));
    }
    this.repaint();
  }

  controls() {
    const { data } = this;
    const worst = data.worstWaits(LISTED_WAITS).map((wait) => waitThing(data, wait));
    const waits = element("select", {
      title: "The longest waits",
      onchange: () => {
        const wait = worst[waits.selectedIndex - 1];
        if (!wait) return;
        this.unfold(wait.cause === null ? [wait.row] : [wait.row, wait.cause], true);
        this.select(wait);
        this.frame(wait);
      },
    }, element("option", {}, "Go to a long wait…"), ...worst.map(({ row, start, end }) =>
      element("option", {}, `${showSeconds((end - start) / 1e9)} on ${data.names[row]}`)));
    const toggle = (label, key) => element("label", {}, element("input", {
      type: "checkbox", checked: true,
      onchange: (event) => {
        this.shows[key] = event.target.checked;
        this.repaint();
      },
    }), label);
    return element("div", { className: "controls" },
      button("Whole run", () => this.show(data.start, data.end)),
      button("+", () => this.zoom(0.5), "Zoom in (W)"),
      button("−", () => this.zoom(2), "Zoom out (S)"),
      button("Show calls", () => {
        const top = this.rowAt(HEAD_HEIGHT);
        this.arrange(TALL_ROW, data.names.map(() => true));
        this.scrollTo(this.tops[top]);
      }),
      button("Hide calls", () => this.arrange(this.fittingHeight, [])),
      ...worst.length > 0 ? [waits] : [],
      ...data.messages.row.length > 0 ? [toggle("Messages", "messages")] : [],
      ...data.legs.row.length > 0 ? [toggle("Critical path", "path")] : []);
  }

  press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    this.hasDragged = this.pointers.size > 1;
  }

  move(event) {
    const before = this.pointers.get(event.pointerId), now = { x: event.offsetX, y: event.offsetY };
    if (!before) {
      const thing = thingAt(this, now.x, now.y);
      if (thing) showTip(event, thing.lines);
      else hideTip();
      return;
    }
    if (!this.hasDragged && Math.hypot(now.x - before.x, now.y - before.y) < DRAG_START) return;
    const other = [...this.pointers.values()].find((pointer) => pointer !== before);
    const spread = (pointer) => Math.max(Math.abs(pointer.x - other.x), DRAG_START);
    if (other) this.zoom(spread(before) / spread(now), this.time(other.x));
    else this.pan(before.x - now.x, before.y - now.y);
    this.pointers.set(event.pointerId, now);
    this.hasDragged = true;
    hideTip();
  }

  click({ offsetX: x, offsetY: y }) {
    if (this.hasDragged) return;
    if (x < this.gutter && y > HEAD_HEIGHT && y < this.rowsEnd) {
      this.unfold([this.rowAt(y)], !this.unfolded[this.rowAt(y)]);
    } else {
      this.select(thingAt(this, x, y));
    }
  }

  // Over the names the wheel scrolls the rows; elsewhere it zooms.
  turn(event) {
    const pixels = event.deltaMode ? 30 : 1;
    const [across, down] = [event.deltaX * pixels, event.deltaY * pixels];
    const sight = () => [this.from, this.to, this.scroll].join(), before = sight();
    if (Math.abs(across) > Math.abs(down)) this.pan(across, 0);
    else if (event.offsetX < this.gutter) this.pan(0, down);
    else this.zoom(2 ** (down / (event.ctrlKey ? 60 : 240)), this.time(event.offsetX));
    if (event.ctrlKey || before !== sight()) event.preventDefault();
  }

  type(event) {
    const step = this.width / 8;
    const [left, right] = [() => this.pan(-step, 0), () => this.pan(step, 0)];
    const [closer, further] = [() => this.zoom(2 / 3), () => this.zoom(3 / 2)];
    const action = {
      "w": closer, "+": closer, "s": further, "-": further, "a": left, "d": right,
      "ArrowLeft": left, "ArrowRight": right,
      "ArrowUp": () => this.pan(0, -step), "ArrowDown": () => this.pan(0, step),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    action();
    event.preventDefault();
  }

  listen() {
    const on = (kinds, handle, target = this.canvas) => kinds.split(" ").forEach((kind) =>
      target.addEventListener(kind, (event) => handle.call(this, event), { passive: false }));
    on("pointerdown", this.press);
    on("pointermove", this.move);
    on("pointerup pointercancel", (event) => this.pointers.delete(event.pointerId));
    on("pointerleave", hideTip);
    on("click", this.click);
    on("dblclick", ({ offsetX, offsetY }) => {
      const thing = thingAt(this, offsetX, offsetY);
      if (thing && thing.start !== undefined) this.frame(thing);
    });
    on("wheel", this.turn);
    on("keydown", this.type);
    on("pointerdown pointermove", ({ buttons, offsetX }) => {
      const { start, end } = this.data, half = (this.to - this.from) / 2;
      const middle = start + (offsetX - this.gutter) / this.width * (end - start);
      if (buttons) this.show(middle - half, middle + half);
    }, this.wholeRun);
    new ResizeObserver(() => this.repaint()).observe(this.canvas);
  }

  repaint() {
    if (!this.isStale) requestAnimationFrame(() => this.isStale && this.paint());
    this.isStale = true;
  }

  paint() {
    this.isStale = false;
    const across = this.canvas.clientWidth;
    const longest = Math.max(9, ...this.data.names.map((name) => name.length));
    if (across === 0) return;
    this.gutter = Math.round(Math.min(6.2 * longest + 22, across / 4));
    this.width = across - this.gutter;
    paintWholeRun(this.wholeRun, this);
    this.tellReach(paintTimeline(this.canvas, this));
  }

  tellReach(showsAllMessages) {
    const { data, from, to } = this, parts = [`${showSeconds((to - from) / 1e9)} in sight. `];
    if (this.allRowsHeight > this.rowsEnd) parts.push("Drag up or down for more rows. ");
    if (!showsAllMessages) parts.push("Zoom in to see the messages. ");
    if (data.note) parts.push(`${data.note} `);
    if (!data.hasDetail(from, to)) {
      parts.push("The page has every call only in the stretches that are underlined at the top, " +
        "and elsewhere the longest calls and waits. ");
      if (data.command) {
        parts.push("For more of what is in sight, run ",
          element("code", {}, windowCommand(data.command, from, to)));
      }
    }
    this.reach.replaceChildren(...parts);
  }
}

views.timeline = (place, tables) => {
  place.view = new TimelineView(place, new TimelineData(tables));
};
