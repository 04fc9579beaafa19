// What the page's scripts share: making elements, and numbers as medea's text shows them.
/* exported views, element, button, showNumber, showSeconds, showShare, showBytes, showIn,
   nameColour, sharpContext, fitText, showTip, hideTip, legend */
"use strict";

// By name: a function that builds a view in an element, from its tables.
const views = {};

// Children that are strings become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(label, onclick, title = "") {
  return element("button", { type: "button", onclick, title }, label);
}

function showNumber(value) {
  const digits = Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 }
    : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en", digits);
}

function showScaled(value, units) {
  const [size, name] = units.find(([from]) => Math.abs(value) >= from) || units[units.length - 1];
  return `${showNumber(value / size)} ${name}`;
}

function showSeconds(value) {
  if (value === 0) return "0 s";
  if (Math.abs(value) >= 7200) return `${showNumber(value / 3600)} h`;
  return showScaled(value, [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]]);
}

function showBytes(value) {
  return showScaled(value, [[2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "B"]]);
}

function showShare(value) {
  if (value !== 0 && Math.abs(value) < 0.0005) return "<0.1%";
  return `${Number((100 * value).toFixed(1))}%`;
}

function showIn(unit, value) {
  if (unit === "s") return showSeconds(value);
  if (unit === "bytes") return showBytes(value);
  return `${showNumber(value)}${unit === "%" ? "" : " "}${unit.trim()}`.trim();
}

// A pale colour that depends only on the name. Reds and oranges are kept for waiting.
function nameColour(name) {
  let hash = 0;
  for (const character of name) hash = (Math.imul(hash, 31) + character.codePointAt(0)) >>> 0;
  return `hsl(${75 + (hash % 200)}, 45%, ${76 + ((hash >>> 8) % 10)}%)`;
}

// Sizes a canvas for the screen's pixels. Its context then takes CSS pixels.
function sharpContext(canvas, width, height) {
  const ratio = window.devicePixelRatio || 1;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = "11px system-ui, Arial, sans-serif";
  context.textBaseline = "middle";
  return context;
}

// As much of `text` as fits in `width` pixels, by a mean width of characters: measuring is slow.
function fitText(text, width) {
  const room = Math.floor(width / 6.3);
  if (text.length <= room) return text;
  return room < 4 ? "" : `${text.slice(0, room - 1)}…`;
}

function legend(entries) {
  return element("div", { className: "legend" }, ...entries.map(([label, colour]) => {
    const swatch = element("i");
    swatch.style.background = colour;
    return element("span", {}, swatch, label);
  }));
}

const tip = element("div", { className: "tip", hidden: true });
document.body.append(tip);

function showTip(event, lines) {
  tip.replaceChildren(...lines.map((line) => element("div", {}, line)));
  tip.hidden = false;
  const left = Math.min(event.clientX + 14, document.body.clientWidth - tip.offsetWidth - 4);
  const fitsBelow = event.clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(left, 4)}px`;
  tip.style.top = `${fitsBelow ? event.clientY + 18 : event.clientY - 10 - tip.offsetHeight}px`;
}

function hideTip() {
  tip.hidden = true;
}
