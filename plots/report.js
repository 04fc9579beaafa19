"use strict";

// Numbers sort by the value behind the rounded text. Missing values come last either way.
const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  if (cell.classList.contains("missing")) return null;
  const value = cell.dataset.value;
  return value === undefined ? cell.textContent : Number(value.replace(/^(-?)inf$/i, "$1Infinity"));
}

function compareKeys(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  return direction * (typeof a === "number" ? (a > b) - (a < b) : collator.compare(a, b));
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : heading.classList.contains("n");
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const rows = Array.from(body.rows, (row) => ({ row, key: sortKey(row.cells[heading.cellIndex]) }));
  rows.sort((a, b) => compareKeys(a.key, b.key, descending ? -1 : 1));
  body.append(...rows.map((entry) => entry.row));
}

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

addEventListener("beforeprint", () => document.querySelector(".warnings")?.setAttribute("open", ""));
