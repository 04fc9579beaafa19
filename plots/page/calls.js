// The view "calls": a flame graph and a call tree, of one run or of one against another.
/* global views, element, button, legend, showIn, showNumber, showShare, showTip, hideTip,
   calleeTree, callerTree, callersOf, outermost, paintFlame, frameAt, changeColour, callTable,
   FLAME_WAITING, FLAME_MATCH */
"use strict";

const MOST_NAMED_CALLERS = 5;

class CallView {
  constructor(place, data) {
    const unit = data.about.unit[0];
    Object.assign(this, {
      data, query: "", sorting: {}, showsCallers: false, frames: [],
      compares: data.sides.name.length > 1,
      hasVisits: data.nodes.visits_0.some((visits) => visits !== null),
      show: (value) => showIn(unit, value),
      showChange: (value) => (value > 0 ? "+" : "") + showIn(unit, value),
      matches: (node) => this.query !== "" && node.parent !== null &&
        `${node.name} ${node.site || ""}`.toLowerCase().includes(this.query),
      canvas: element("canvas", { className: "flame" }),
      found: element("span", { className: "found", role: "status" }),
      key: element("div"),
      told: element("div", { className: "told" }),
      frame: element("div", { className: "frame" }),
    });
    place.append(this.controls(), this.canvas, this.key, this.told, this.frame);
    this.listen();
    this.chooseSide(this.compares ? 1 : 0);
  }

  controls() {
    const choice = (label, names, choose) => element("select", {
      title: label, onchange: (event) => choose(event.target.selectedIndex),
    }, ...names.map((name) => element("option", {}, name)));
    const [baseline, ...others] = this.data.sides.name;
    return element("div", { className: "controls" },
      ...this.compares ? [choice("Runs", others.map((name) => `${name} against ${baseline}`),
        (index) => this.chooseSide(index + 1))] : [],
      choice("Direction", ["Callees, from the top", "Callers of each function"], (index) => {
        this.showsCallers = index > 0;
        this.plant();
      }),
      element("input", {
        type: "search", placeholder: "Search functions and files",
        oninput: (event) => this.search(event.target.value),
      }),
      button("Show all", () => this.zoom(this.root)), this.found);
  }

  listen() {
    this.canvas.addEventListener("pointermove", (event) => {
      const frame = frameAt(this.frames, event);
      if (frame) showTip(event, this.describe(frame.node));
      else hideTip();
    });
    this.canvas.addEventListener("pointerleave", hideTip);
    this.canvas.addEventListener("click", (event) => {
      const frame = frameAt(this.frames, event);
      if (frame) this.zoom(frame.node);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.paint())).observe(this.canvas);
  }

  chooseSide(side) {
    this.callees = calleeTree(this.data.nodes, side);
    const entries = this.compares ? [["slower", changeColour(0.8)], ["the same", changeColour(0)],
      ["faster", changeColour(-0.8)]] : [];
    if (this.callees.waiting > 0) entries.push(["the share that is waiting", FLAME_WAITING]);
    const key = legend([...entries, ["found by the search", FLAME_MATCH]]);
    key.append(this.data.about.meaning[0]);
    this.key.replaceChildren(key);
    this.plant();
  }

  plant() {
    this.root = this.showsCallers ? callerTree(this.callees) : this.callees;
    this.focus = this.root;
    this.search(this.query);
    this.select(this.root);
  }

  search(text) {
    this.query = text.trim().toLowerCase();
    this.unfolded = new Map();
    const found = outermost(this.callees, this.matches);
    const total = found.reduce((sum, node) => sum + node.total, 0);
    this.found.textContent = !this.query ? "" : found.length === 0 ? "No match"
      : `Matches take ${this.show(total)}, ${showShare(total / this.callees.total)} of all`;
    this.zoom(this.query ? this.root : this.focus);
  }

  zoom(node) {
    this.focus = node;
    this.select(node);
    this.paint();
    callTable(this.frame, this);
  }

  paint() {
    if (this.canvas.clientWidth > 0) this.frames = paintFlame(this.canvas, this);
  }

  unfold(node, isOpen) {
    this.unfolded.set(node, isOpen);
    callTable(this.frame, this);
  }

  sort(by, direction) {
    this.sorting = { by, direction };
    callTable(this.frame, this);
  }

  describe(node) {
    const { total, totalBefore, self, waiting, visits } = node;
    const facts = [this.compares
      ? `${this.show(totalBefore)} before, ${this.show(total)} after (${
        this.showChange(total - totalBefore)})`
      : `${this.show(total)}, ${showShare(total / this.root.total)} of all`];
    if (!this.showsCallers) facts.push(`${this.show(self)} in itself`);
    if (waiting > 0) facts.push(`${this.show(waiting)} waiting`);
    if (visits) facts.push(`${showNumber(visits)} visit${visits === 1 ? "" : "s"}`);
    return [node.site ? `${node.name}, called at ${node.site}` : node.name, facts.join("; ")];
  }

  select(node) {
    if (!node.parent) {
      this.told.replaceChildren("Click a call to zoom in and see who calls it.");
      return;
    }
    const [name, facts] = this.describe(node), callers = callersOf(this.callees, node.name);
    const named = callers.slice(0, MOST_NAMED_CALLERS)
      .map(([caller, total]) => `${caller} for ${this.show(total)}`);
    if (callers.length > named.length) named.push(`${callers.length - named.length} more places`);
    this.told.replaceChildren(element("b", {}, name), element("div", {}, facts),
      element("div", {}, `In the whole run it is called from ${named.join("; ")}.`));
  }
}

views.calls = (place, data) => {
  place.view = new CallView(place, data);
};
