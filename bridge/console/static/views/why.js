// One hit's score, signal by signal.

import { h } from "../dom.js";
import { t } from "../language.js";
import { contributions, signalBar, signalHint, signalName } from "../pictures/signals.js";
import { openDialog } from "./dialog.js";
import { marked, movement, titleOf } from "./hit-text.js";

const signed = (value) =>
  Math.abs(value) < 0.005 ? "0.00" : `${value > 0 ? "+" : "−"}${Math.abs(value).toFixed(2)}`;

export function showWhy({ explanation, averages }, row) {
  const parts = contributions(row.signals, explanation.weights)
    .map((part) => ({ ...part, lead: (part.value - averages[part.name]) * part.weight }))
    .sort((a, b) => b.points - a.points);
  const sum = (measure) => parts.reduce((total, part) => total + measure(part), 0);
  const size = sum(({ points }) => Math.abs(points));
  const line = ({ name, value, weight, points, lead, style }) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        h("i.swatch", { style }),
        signalName(name),
        h("small", signalHint(name)),
      ),
      h("td", value.toFixed(2)),
      h("td", weight.toFixed(2)),
      h("td", h("b", points.toFixed(2))),
      h("td", `${Math.round((100 * points) / (size || 1))}%`),
      h("td", { class: lead >= 0.005 ? "up" : lead <= -0.005 ? "down" : "" }, signed(lead)),
    );
  const columns = ["signal", "value", "weight", "points", "share", "lead"];
  const total = sum(({ points }) => points).toFixed(2);
  const table = h(
    "table.signals",
    h(
      "thead",
      h(
        "tr",
        columns.map((name) => h("th", { scope: "col" }, t(`why.${name}`))),
      ),
    ),
    h("tbody", parts.map(line)),
    h(
      "tfoot",
      h(
        "tr",
        h("th", { colspan: 3 }, t("why.total")),
        h("td", total),
        h("td"),
        h("td", signed(sum(({ lead }) => lead))),
      ),
    ),
  );
  const body = h(
    "div.why",
    h("p.title", movement(row), h("span", titleOf(row))),
    h("p.hint", marked(row.excerpt)),
    signalBar(parts, size),
    h("div.scroll", { tabindex: 0, autofocus: true }, table),
  );
  openDialog(t("why.title", { rank: row.rank ?? "–" }), body, { wide: true });
}
