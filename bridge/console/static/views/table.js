// A plain table. Each column's wording is at `column.name`.

import { h } from "../dom.js";
import { t } from "../language.js";

export function table(style, columns, rows) {
  const heading = (name) => h("th", { scope: "col", class: `of-${name}` }, t(`column.${name}`));
  const line = (cells) =>
    h(
      "tr",
      cells.map((cell, n) => h("td", { class: `of-${columns[n]}` }, cell)),
    );
  const whole = h("table", h("thead", h("tr", columns.map(heading))), h("tbody", rows.map(line)));
  return h("div.table", { class: style }, whole);
}

export const signed = (value, digits) =>
  `${Number(value.toFixed(digits)) < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;

export const changeBadge = (value, digits = 3) =>
  h(
    "span.badge",
    { class: ["down", "same", "up"][Math.sign(Number(value.toFixed(digits))) + 1] },
    signed(value, digits),
  );
