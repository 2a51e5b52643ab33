// The signals' names and colours, and the bar of their shares in a score.

import { h } from "../dom.js";
import { wording } from "../language.js";
import { state } from "../state.js";

// The server says which signals exist, and describes them in English.
export const signalName = (name) => wording(`signal.${name}`) ?? name;
export const signalHint = (name) => wording(`signal_hint.${name}`) ?? state.setup.signals[name];

/** Hues go round the wheel, and neighbours also differ in lightness. */
export const seriesColour = (n, count) => ({
  "--series": `oklch(${n % 2 ? 0.76 : 0.6} ${n % 2 ? 0.11 : 0.14} ${265 - (330 * n) / count})`,
});

export function signalStyle(name) {
  const names = Object.keys(state.setup.signals);
  return seriesColour(Math.max(0, names.indexOf(name)), names.length);
}

export const contributions = (signals, weights) =>
  Object.entries(signals).map(([name, value]) => ({
    name,
    value,
    weight: weights[name],
    points: value * weights[name],
    style: signalStyle(name),
  }));

/** `scale` points fill the bar. What counts against the hit is hatched. */
export function signalBar(parts, scale) {
  const segment = ({ name, points, style }) =>
    h("i", {
      class: points < 0 ? "negative" : "",
      title: `${signalName(name)} ${points.toFixed(2)}`,
      style: { ...style, width: `${(100 * Math.abs(points)) / scale}%` },
    });
  return h("span.stack", parts.filter(({ points }) => points !== 0).map(segment));
}

export const signalLegend = (parts) =>
  h(
    "ul.legend",
    parts.map(({ name, style }) =>
      h("li", { title: signalHint(name) }, h("i.swatch", { style }), signalName(name)),
    ),
  );
