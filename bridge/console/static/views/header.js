// The bar at the top: views, language, theme and account.

import { showView } from "../actions.js";
import { h } from "../dom.js";
import { showShortcuts } from "../keyboard.js";
import { switchLanguage, t } from "../language.js";
import { VIEWS } from "../link.js";
import { recall, remember } from "../preferences.js";
import { region, state } from "../state.js";
import { choices } from "./choices.js";

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  remember("theme", root.dataset.theme);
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
  return region(h("header.top"), ["view", "signedIn"], () => [
    h("h1", h("img", { src: "static/logo.svg", alt: "" }), "Sensebridge"),
    h("nav", choices("tabs", "view", VIEWS, state.view, showView)),
    h(
      "div.tools",
      // Reloading is what drops the credentials, and with them the hits that they fetched.
      state.signedIn &&
        h(
          "button.quiet",
          { title: state.signedIn.user, onclick: () => location.reload() },
          t("sign_out"),
        ),
      h("button.quiet", { "data-focus": "language", onclick: switchLanguage }, t("other_language")),
      tool("theme", switchTheme, h("span.theme-icon")),
      tool("keys.title", showShortcuts, h("kbd", "?")),
    ),
  ]);
}
