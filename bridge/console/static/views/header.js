// The bar at the top: views, language, theme and account.

import { h } from "../dom.js";
import { showShortcuts } from "../keyboard.js";
import { switchLanguage, t } from "../language.js";
import { VIEWS, writeLink } from "../link.js";
import { recall, remember } from "../preferences.js";
import { region, state, update } from "../state.js";
import { choices } from "./choices.js";

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  remember("theme", root.dataset.theme);
}

function showView(view) {
  // Each view opens on the index of the hits, which the editor or another picker may have left.
  const searched = view === "judgements" ? state.result?.index : state.asked?.index;
  update({ view, index: searched ?? state.index });
  writeLink();
}

const tool = (name, onclick, content) =>
  h(
    "button.quiet",
    { title: t(name), "aria-label": t(name), "data-focus": name, onclick },
    content,
  );

export function header() {
  const theme = recall("theme", (value) => ["light", "dark"].includes(value));
  if (theme) document.documentElement.dataset.theme = theme;
  return region(h("header.top"), ["view", "account"], () => [
    h("h1", h("img", { src: "static/logo.svg", alt: "" }), "Sensebridge"),
    h("nav", choices("tabs", "view", VIEWS, state.view, showView)),
    h(
      "div.tools",
      // Reloading is what drops the credentials, and with them the hits that they fetched.
      state.account &&
        h(
          "button.quiet",
          { title: state.account.user, onclick: () => location.reload() },
          t("sign_out"),
        ),
      h("button.quiet", { "data-focus": "language", onclick: switchLanguage }, t("other_language")),
      tool("theme", switchTheme, h("span.theme-icon")),
      tool("keys.title", showShortcuts, h("kbd", "?")),
    ),
  ]);
}
