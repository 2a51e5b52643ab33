// Keys that work anywhere outside a text field, and the list that explains them.

import { h, isComposing } from "./dom.js";
import { t } from "./language.js";
import { openDialog } from "./views/dialog.js";
import { undoLast } from "./views/grades.js";

const SHORTCUTS = {
  search: ["/"],
  send: ["Ctrl", "Enter"],
  move: ["J", "K", "↓", "↑"],
  side: ["H", "L", "←", "→"],
  grade: ["0", "1", "2", "3"],
  clear: ["X"],
  undo: ["U"],
  why: ["Enter"],
  help: ["?"],
};

export const keyCaps = (name) =>
  h(
    "span.keys",
    SHORTCUTS[name].map((key) => h("kbd", key)),
  );

export function showShortcuts() {
  const rows = Object.keys(SHORTCUTS).map((name) => [
    h("dt", keyCaps(name)),
    h("dd", t(`keys.${name}`)),
  ]);
  openDialog(t("keys.title"), h("dl.shortcuts", rows));
}

export const isPlainKey = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || isComposing(event));

export const focusHits = () => document.querySelector(".hit[tabindex='0']")?.focus();

export function listenForKeys() {
  const actions = {
    "/": () => {
      document.querySelector("#query, #editor")?.focus();
      document.querySelector("#query")?.select();
    },
    u: undoLast,
    "?": showShortcuts,
    j: focusHits,
    k: focusHits,
  };
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || !isPlainKey(event) || !Object.hasOwn(actions, event.key)) return;
    if (event.repeat && event.key === "u") return;
    if (event.target.closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    actions[event.key]();
  });
}
