// The surface that the pictures are drawn on.

import { svg } from "../dom.js";

const MIN_SCALE = 0.75;

const context = document.createElement("canvas").getContext("2d");

/** SVG lays nothing out, so a picture measures its labels first. */
export function textWidth(text, size, weight = 400) {
  context.font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return context.measureText(text).width;
}

/** It shrinks to fit for as long as it stays readable, and scrolls after that. */
export function picture(label, width, height, ...shapes) {
  const style = { "max-width": `${width}px`, "min-width": `${width * MIN_SCALE}px` };
  return svg(
    "svg.picture",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label, style },
    shapes,
  );
}
