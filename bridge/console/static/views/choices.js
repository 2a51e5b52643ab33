// A row of buttons of which one is chosen.

import { h } from "../dom.js";
import { t } from "../language.js";

/** Each button's wording is at `name.value`. */
export function choices(style, name, values, chosen, pick) {
  const button = (value) =>
    h(
      "button",
      {
        type: "button",
        "aria-pressed": value === chosen,
        "data-focus": `${name}.${value}`,
        onclick: () => pick(value),
      },
      t(`${name}.${value}`),
    );
  return h("div", { class: style, role: "group", "aria-label": t(name) }, values.map(button));
}
