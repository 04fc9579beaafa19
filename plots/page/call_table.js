// The call tree as a table that unfolds. Sorting orders the callees of each caller.
/* global element, button, makeSortable, fitToScreen, descendants, showNumber, showShare */
/* exported callTable */
"use strict";

const MOST_CALL_ROWS = 400, DEEPEST_INDENT = 24;
const UNFOLDED_SHARE = 0.1; // lighter calls start folded

function callColumns(state) {
  const amount = (key) => ({ value: (node) => node[key], show: state.show });
  const change = (value) => ({ value, show: state.showChange });
  const columns = state.compares ? {
    before: amount("totalBefore"),
    after: amount("total"),
    change: change((node) => node.total - node.totalBefore),
    "own change": change((node) => node.self - node.selfBefore),
  } : {
    total: amount("total"),
    share: { value: (node) => node.total / state.root.total, show: showShare },
    own: amount("self"),
  };
  if (state.root.waiting > 0) {
    columns["known waiting"] = { value: (node) => node.waiting || null, show: state.show };
  }
  if (state.hasVisits) columns.visits = { value: (node) => node.visits, show: showNumber };
  return columns;
}

// With a search, the matches and their callers. Otherwise what is unfolded.
function listedCalls(state, order) {
  const kept = new Set();
  for (const match of state.query ? descendants(state.focus).filter(state.matches) : []) {
    for (let at = match; at && !kept.has(at); at = at.parent) kept.add(at);
  }
  const listed = [], left = [{ node: state.focus, depth: 0 }];
  while (left.length > 0 && listed.length <= MOST_CALL_ROWS) {
    const { node, depth } = left.pop();
    const byDefault = !state.query && node.width >= UNFOLDED_SHARE * state.focus.width &&
      (depth === 0 || !state.showsCallers);
    const all = state.unfolded.has(node) ? state.unfolded.get(node) : byDefault;
    const children = node.children.filter((child) => all || kept.has(child));
    listed.push({ node, depth, isOpen: children.length > 0 });
    children.sort(order).reverse();
    for (const child of children) left.push({ node: child, depth: depth + 1 });
  }
  return listed;
}

function callRow({ node, depth, isOpen }, columns, state) {
  const fold = button(isOpen ? "▾" : "▸", () => state.unfold(node, !isOpen));
  fold.setAttribute("aria-expanded", isOpen);
  fold.disabled = node.children.length === 0;
  const name = button(node.name, () => state.select(node));
  if (state.matches(node)) name.className = "match";
  const cell = element("td", { className: "call" }, fold, name,
    element("small", {}, node.site || ""));
  cell.style.setProperty("--depth", Math.min(depth, DEEPEST_INDENT));
  return element("tr", {}, cell, ...Object.values(columns).map(({ value, show }) =>
    element("td", { className: "n" }, value(node) === null ? "–" : show(value(node)))));
}

// Fills `frame` with the table.
function callTable(frame, state) {
  const columns = callColumns(state), { by, direction } = state.sorting;
  const order = by === "function" ? (a, b) => direction * a.name.localeCompare(b.name)
    : columns[by] ? (a, b) => direction * (columns[by].value(a) - columns[by].value(b)) : () => 0;
  const headings = ["function", ...Object.keys(columns)].map((name) => {
    const heading = element("th", { scope: "col", className: columns[name] ? "n" : "" }, name);
    if (name === by) heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const first = columns[name] ? -1 : 1;
    makeSortable(heading, () => state.sort(name, name === by ? -direction : first));
    return heading;
  });
  const listed = listedCalls(state, order);
  const rows = listed.slice(0, MOST_CALL_ROWS).map((entry) => callRow(entry, columns, state));
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows));
  frame.replaceChildren(table, element("p", { className: "more" }, listed.length > rows.length
    ? `The first ${rows.length} rows. Search, or click a call in the graph, to see others.` : ""));
  fitToScreen(table);
}
