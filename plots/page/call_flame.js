// The flame graph: callers above their callees, each as wide as its time.
/* global sharpContext, fitText, nameColour */
/* exported paintFlame, frameAt, changeColour, FLAME_WAITING, FLAME_MATCH */
"use strict";

const FRAME_HEIGHT = 20, MOST_LEVELS = 60, MOST_ANCESTORS = 4, THINNEST_FRAME = 0.5;
const FLAME_WAITING = "#e08a00", FLAME_MATCH = "#f3c6ff";

// `change` runs from -1 (gone) over 0 to 1 (new).
function changeColour(change) {
  const strength = Math.min(Math.abs(change), 1) ** 0.7;
  return `hsl(${change > 0 ? 6 : 210}, ${8 + 72 * strength}%, ${91 - 25 * strength}%)`;
}

// The frames of `focus` and what it calls, below its nearest callers.
function layOutFlame(focus, width) {
  const above = [];
  for (let at = focus.parent; at && above.length < MOST_ANCESTORS; at = at.parent) {
    above.unshift(at);
  }
  const frames = above.map((node, level) => ({ node, level, x: 0, width, isAbove: true }));
  const scale = width / focus.width;
  frames.push({ node: focus, level: above.length, x: 0, width });
  for (let i = above.length; i < frames.length; i++) {
    let x = frames[i].x;
    const level = frames[i].level + 1;
    for (const node of level < MOST_LEVELS ? frames[i].node.children : []) {
      const size = node.width * scale;
      if (size >= THINNEST_FRAME) frames.push({ node, level, x, width: size });
      x += size;
    }
  }
  return frames;
}

function frameColour({ node, isAbove }, state) {
  if (state.matches(node)) return FLAME_MATCH;
  if (isAbove || !node.parent || state.query) return "#e9edf1";
  if (!state.compares) return nameColour(node.name);
  return changeColour((node.total - node.totalBefore) / Math.max(node.total, node.totalBefore));
}

// Returns the frames that it drew.
function paintFlame(canvas, state) {
  const width = canvas.clientWidth, frames = layOutFlame(state.focus, width);
  const context = sharpContext(canvas, width, (frames[frames.length - 1].level + 1) * FRAME_HEIGHT);
  for (const frame of frames) {
    const y = frame.level * FRAME_HEIGHT, size = Math.max(frame.width - 1, THINNEST_FRAME);
    context.fillStyle = frameColour(frame, state);
    context.fillRect(frame.x, y, size, FRAME_HEIGHT - 1);
    const waiting = frame.isAbove ? 0 : size * Math.min(frame.node.waiting / frame.node.width, 1);
    context.fillStyle = FLAME_WAITING;
    context.fillRect(frame.x, y + FRAME_HEIGHT - 5, waiting, 4);
    context.fillStyle = "#1f2328";
    context.fillText(fitText(frame.node.name, size - 6), frame.x + 3, y + FRAME_HEIGHT / 2 - 1);
  }
  return frames;
}

function frameAt(frames, event) {
  const level = Math.floor(event.offsetY / FRAME_HEIGHT);
  return frames.find((frame) => frame.level === level && event.offsetX >= frame.x &&
    event.offsetX < frame.x + frame.width);
}
