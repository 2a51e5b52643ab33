// The signals' names and colours, and the bar of their shares in a score.

import { h } from "../dom.js";
import { t } from "../language.js";
import { state } from "../state.js";

export const signalName = (name) => t(`signal.${name}`);
export const signalHint = (name) => t(`signal_hint.${name}`);

export const signalsOf = (mode) => [
  ...state.setup.signals,
  ...(mode === "deep" ? state.setup.deep_signals : []),
];

/** Hues go round the wheel, and neighbours also differ in lightness. */
export const seriesColour = (n, count) => ({
  "--series": `oklch(${n % 2 ? 0.76 : 0.6} ${n % 2 ? 0.11 : 0.14} ${265 - (330 * n) / count})`,
});

export function signalStyle(name) {
  const names = signalsOf("deep");
  return seriesColour(Math.max(0, names.indexOf(name)), names.length);
}

/** A hit's points from each signal, on the scale of the score that the client gets. */
export const contributions = ({ parts }) =>
  signalsOf("deep")
    .filter((name) => name in parts)
    .map((name) => ({ name, points: parts[name], style: signalStyle(name) }));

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
