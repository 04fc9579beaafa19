// Unfolding: links open the folds around their target, and views are built when they first show.
/* global views, makeSortable, fitToScreen, splitForPrint */
"use strict";

const TABLES = ".table[open] .frame table";

function buildViews(scope) {
  for (const place of scope.querySelectorAll(".section[open] > .view:not(.built)")) {
    const data = place.querySelector("script");
    data.remove();
    place.classList.add("built");
    views[place.dataset.view](place, JSON.parse(data.textContent));
  }
}

function reveal(id) {
  const target = id && document.getElementById(id);
  if (!target) return;
  for (let fold = target; fold; fold = fold.parentElement) {
    if (fold.tagName === "DETAILS") fold.open = true;
  }
  buildViews(document);
  target.scrollIntoView();
}

let openedForPrint = [];

// Paper has every section. It leaves out the tables of details that the reader has not unfolded.
addEventListener("beforeprint", () => {
  if (document.querySelector(".printed")) return;
  openedForPrint = document.querySelectorAll("details:not([open]):not(.detail)");
  for (const fold of openedForPrint) fold.open = true;
  for (const image of document.images) image.loading = "eager";
  buildViews(document);
  document.querySelectorAll(TABLES).forEach(splitForPrint);
});

addEventListener("afterprint", () => {
  for (const fold of openedForPrint) fold.open = false;
  for (const copy of document.querySelectorAll(".printed")) copy.remove();
});

document.addEventListener("toggle", (event) => {
  buildViews(event.target);
  event.target.querySelectorAll(TABLES).forEach(fitToScreen);
}, true);

addEventListener("resize", () => document.querySelectorAll(TABLES).forEach(fitToScreen));
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", () => reveal(link.hash.slice(1)));
}
for (const heading of document.querySelectorAll(".table th")) makeSortable(heading);
buildViews(document);
reveal(location.hash.slice(1));
