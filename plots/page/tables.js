// Tables: sorting, and fitting them to a phone and to paper.
/* global element */
/* exported makeSortable, fitToScreen, splitForPrint */
"use strict";

const collator = new Intl.Collator("en", { numeric: true });

// Numbers sort by the value behind the rounded text.
function sortKey(cell) {
  if (cell.classList.contains("missing")) return null;
  const value = cell.dataset.value;
  if (value === undefined) return cell.textContent.replace(/^(\. )+/, "");
  return Number(value.replace(/^(-?)inf$/i, "$1Infinity"));
}

// Missing values come last either way.
function compareKeys(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  return direction * (typeof a === "number" ? (a > b) - (a < b) : collator.compare(a, b));
}

// A row whose first cell starts with one more ". " than an earlier row's is a part of that row.
function rowTree(rows, column) {
  const open = [{ depth: -1, children: [] }];
  for (const row of rows) {
    const depth = /^(\. )*/.exec(row.cells[0].textContent)[0].length;
    const node = { row, depth, key: sortKey(row.cells[column]), children: [] };
    while (open[open.length - 1].depth >= depth) open.pop();
    open[open.length - 1].children.push(node);
    open.push(node);
  }
  return open[0];
}

function sortedRows(node, direction) {
  node.children.sort((a, b) => compareKeys(a.key, b.key, direction));
  return node.children.flatMap((child) => [child.row, ...sortedRows(child, direction)]);
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : heading.classList.contains("n");
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  body.append(...sortedRows(rowTree(body.rows, heading.cellIndex), descending ? -1 : 1));
}

function makeSortable(heading, sort = sortBy) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sort(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sort(heading));
}

// On a phone, each row of a table that is too wide becomes a block of labelled values.
function fitToScreen(table) {
  table.classList.remove("stacked");
  if (innerWidth > 700 || table.offsetWidth <= table.parentNode.clientWidth) return;
  const labels = Array.from(table.tHead.rows[0].cells, (cell) => cell.textContent);
  for (const row of table.tBodies[0].rows) {
    for (const cell of row.cells) cell.dataset.label = labels[cell.cellIndex];
  }
  table.classList.add("stacked");
}

// In characters. Longer cells wrap.
const PAPER_WIDTH = 112, WIDEST_COLUMN = 34, COLUMN_GAP = 2;

function columnGroups(table) {
  const lengths = (column) => Array.from(table.rows, (row) => row.cells[column].textContent.length);
  const widths = Array.from(table.rows[0].cells, (_, column) =>
    COLUMN_GAP + Math.min(WIDEST_COLUMN, Math.max(...lengths(column))));
  const groups = [[0]];
  let used = widths[0];
  for (let column = 1; column < widths.length; column++) {
    if (used + widths[column] > PAPER_WIDTH) {
      groups.push([0]);
      used = widths[0];
    }
    groups[groups.length - 1].push(column);
    used += widths[column];
  }
  return groups;
}

// Adds copies of a table that each fit on paper, and each repeat its first column.
function splitForPrint(table) {
  const copies = columnGroups(table).map((columns) => {
    const copy = table.cloneNode(true);
    copy.className = "";
    for (const row of copy.rows) row.replaceChildren(...columns.map((at) => row.cells[at]));
    return copy;
  });
  table.parentNode.after(element("div", { className: "printed" }, ...copies));
}
