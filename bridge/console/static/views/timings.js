// The time spent in each stage of a search.

import { h } from "../dom.js";
import { t, wording } from "../language.js";
import { seriesColour } from "../pictures/signals.js";

const ORDER = ["plan", "fetch", "parse", "read", "rank", "model", "page"];

export function timings(seconds) {
  const names = [...new Set([...ORDER, ...Object.keys(seconds)])];
  const stages = names
    .map((name, n) => ({ name, ms: seconds[name] * 1000, style: seriesColour(n, names.length) }))
    .filter(({ name }) => name in seconds);
  const label = ({ name, ms, style }) =>
    h(
      "li",
      h("i.swatch", { style }),
      wording(`stage.${name}`) ?? name,
      h("b", `${ms.toFixed(ms < 1 ? 2 : 1)} ms`),
    );
  return h(
    "section.timings.card",
    h("h3", t("stage")),
    h(
      "div.stack",
      stages.map(({ ms, style }) => h("i", { style: { ...style, "flex-grow": ms * 1000 } })),
    ),
    h("ul.legend", stages.map(label)),
  );
}
