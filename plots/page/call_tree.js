// The call tree that the flame graph and its table show. Its tables:
//   about: unit, meaning
//   sides: name. With more than one, the first is the baseline.
//   nodes: parent (an earlier row, or null), name, site, and of side N self_N, waiting_N, visits_N
// Trees may be too deep for recursion.
/* exported calleeTree, callerTree, descendants, callersOf, outermost */
"use strict";

const AMOUNTS = ["self", "total", "waiting", "selfBefore", "totalBefore", "width"];
const MOST_CALLERS = 48; // of one function, in the tree of callers

function callNode(parent, name, site) {
  const node = { parent, name, site, children: [], visits: null };
  for (const amount of AMOUNTS) node[amount] = 0;
  if (parent) parent.children.push(node);
  return node;
}

// Each node before its children, as far as `enters` lets it go.
function descendants(root, enters = () => true) {
  const found = [], left = [root];
  while (left.length > 0) {
    const node = left.pop();
    found.push(node);
    if (!enters(node)) continue;
    for (let i = node.children.length; i-- > 0;) left.push(node.children[i]);
  }
  return found;
}

function heaviestFirst(root) {
  for (const node of descendants(root)) node.children.sort((a, b) => b.width - a.width);
  return root;
}

// In a comparison a call is as wide as in its slower run, so that one that is gone still shows.
function calleeTree(columns, side) {
  const root = callNode(null, "all", null), nodes = [];
  columns.parent.forEach((parent, row) => {
    const node = callNode(parent === null ? root : nodes[parent], columns.name[row],
      columns.site[row]);
    node.self = node.total = columns[`self_${side}`][row];
    node.selfBefore = node.totalBefore = columns.self_0[row];
    node.waiting = node.selfWaiting = columns[`waiting_${side}`][row] || 0;
    node.visits = columns[`visits_${side}`][row];
    node.width = Math.max(node.self, node.selfBefore, 0);
    nodes.push(node);
  });
  for (const node of nodes.reverse()) {
    for (const sum of ["total", "totalBefore", "waiting", "width"]) node.parent[sum] += node[sum];
  }
  return heaviestFirst(root);
}

// Upside down: each function's own time, divided among its callers, and then among theirs.
function callerTree(callees) {
  const root = callNode(null, "all", null);
  for (const call of descendants(callees).slice(1)) {
    const width = Math.max(call.self, call.selfBefore, 0);
    let node = root;
    for (let at = call, depth = 0; width > 0; at = at.parent, depth++) {
      node.total += call.self;
      node.totalBefore += call.selfBefore;
      node.waiting += call.selfWaiting;
      node.width += width;
      if (depth > 0 && call.visits !== null) node.visits += call.visits;
      if (depth === 1) Object.assign(node, { self: node.total, selfBefore: node.totalBefore });
      if (!at.parent || depth > MOST_CALLERS) break;
      node.byName = node.byName || new Map();
      if (!node.byName.has(at.name)) node.byName.set(at.name, callNode(node, at.name, null));
      node = node.byName.get(at.name);
    }
  }
  return heaviestFirst(root);
}

// The nodes that pass `test` and have no such ancestor: their totals count nothing twice.
function outermost(root, test) {
  const passes = (node) => node !== root && test(node);
  return descendants(root, (node) => !passes(node)).filter(passes);
}

// [place, total] of the calls to a function, heaviest first.
function callersOf(callees, name) {
  const totals = new Map();
  for (const node of outermost(callees, (call) => call.name === name)) {
    const caller = node.parent.parent ? node.parent.name : "the top of a thread";
    const place = node.site ? `${caller} (${node.site})` : caller;
    totals.set(place, (totals.get(place) || 0) + node.total);
  }
  return [...totals].sort((a, b) => b[1] - a[1]);
}
