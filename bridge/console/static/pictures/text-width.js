// SVG lays nothing out, so the pictures measure their labels first.

const context = document.createElement("canvas").getContext("2d");

export function textWidth(text, size, weight = 400) {
  context.font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return context.measureText(text).width;
}
