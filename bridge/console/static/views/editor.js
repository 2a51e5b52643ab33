// The Dev Tools editor: a transparent textarea over a coloured copy of its text.

import { lastBoxSearch } from "../actions.js";
import { h, isComposing, refill } from "../dom.js";
import { clearHistory, readHistory } from "../history.js";
import { keyCaps } from "../keyboard.js";
import { t } from "../language.js";
import { optionsFor } from "../own.js";
import { recall, remember } from "../preferences.js";
import { asCurl, asText, blocks, blocksBetween, indexOf } from "../requests.js";
import { addToEditor, readEditor, sendFromEditor } from "../sending.js";
import { listen, region, state, update, watch } from "../state.js";
import { tokens } from "../syntax.js";
import { codeBlock, coloured } from "./code.js";
import { copy, openDialog } from "./dialog.js";

const starter = () => `# ${t("editor.comment")}
GET ${state.index && `${state.index}/`}_search
{
  "query": { "match": { "title": "${t("editor.example")}" } }
}
`;

export function editor() {
  const area = h("textarea", {
    id: "editor",
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
  });
  const mirror = h("div.mirror", { "aria-hidden": true });
  const lineAt = (offset) => area.value.slice(0, offset).split("\n").length - 1;
  // A selection that ends at the start of a line does not take that line in.
  const selected = () => [
    lineAt(area.selectionStart),
    lineAt(Math.max(area.selectionStart, area.selectionEnd - 1)),
  ];
  let requests = [];

  function markRequest() {
    const chosen = blocksBetween(requests, ...selected());
    const isChosen = (n) => chosen.some(({ first, last }) => first <= n && n <= last);
    [...mirror.children].forEach((line, n) => line.classList.toggle("current", isChosen(n)));
  }

  function paint() {
    const all = tokens(area.value);
    const line = (parts, n) =>
      h("div.line", { class: n === state.mistake?.line ? "wrong" : "" }, parts);
    requests = blocks(all);
    refill(mirror, coloured(all).map(line));
    markRequest();
  }

  // The text may hold secrets, so it lasts only as long as the tab.
  state.editor = recall("editor", (text) => typeof text === "string", "sessionStorage") ?? "";
  listen(["editor"], () => remember("editor", state.editor, "sessionStorage"));

  area.addEventListener("input", () => update({ editor: area.value, mistake: null }));
  for (const type of ["keyup", "click", "selectionchange"])
    area.addEventListener(type, markRequest);
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || isComposing(event)) return;
    if (event.ctrlKey || event.metaKey) sendFromEditor(...selected());
    // Deprecated, but the only way to insert text that Undo knows of.
    else if (!document.execCommand("insertText", false, `\n${indentation(area)}`)) return;
    event.preventDefault();
  });

  let hasOpened = false;
  watch(["view"], () => {
    if (state.view !== "devtools" || hasOpened) return;
    hasOpened = true;
    // Later, because a link may be about to fill it.
    queueMicrotask(() => {
      const searched = lastBoxSearch();
      if (!state.editor) addToEditor(searched ? asText(searched) : starter().trimEnd());
    });
  });
  watch(["editor", "mistake"], () => {
    if (area.value !== state.editor) area.value = state.editor;
    area.ariaLabel = t("editor.label");
    area.ariaInvalid = Boolean(state.mistake);
    paint();
    mirror.querySelector(".wrong")?.scrollIntoView({ block: "nearest" });
  });
  listen(["caret"], () => {
    area.setSelectionRange(state.caret, state.caret);
    markRequest();
    mirror.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  });

  function copyCurl() {
    const command = ({ request }) => asCurl(request, optionsFor(indexOf(request)), state.account);
    const commands = readEditor(...selected()).map(command);
    if (commands.length) copy(commands.join("\n\n"), t("copy.curl_done"));
  }

  const toolbar = region(h("div.toolbar"), [], () => [
    h("button.primary", { onclick: () => sendFromEditor(...selected()) }, t("editor.send")),
    keyCaps("send"),
    h("span.spacer"),
    h("button", { onclick: () => showHistory(area) }, t("history")),
    h("button", { onclick: copyCurl }, t("copy.curl")),
  ]);
  const mistake = region(h("div.mistake", { role: "alert" }), ["mistake"], () => {
    const { line, message } = state.mistake ?? {};
    return (
      state.mistake && [h("strong", t("editor.line", { line: line + 1 })), message.split("\n")[0]]
    );
  });
  return h(
    "section.editor.card",
    toolbar,
    h("div.scroller", h("div.sheet", mirror, area)),
    mistake,
  );
}

function indentation(area) {
  const line = area.value.slice(0, area.selectionStart).split("\n").at(-1);
  return /^ */.exec(line)[0] + (/[[{]\s*$/.test(line) ? "  " : "");
}

function showHistory(area) {
  const entries = readHistory();
  const entry = ({ text, time }) => {
    const onclick = () => {
      dialog.close();
      area.focus();
      addToEditor(text);
    };
    const when = new Date(time).toLocaleString(state.language, {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const preview = codeBlock(
      text.replace(/\s*\n\s*/g, (space, at) => (at <= text.indexOf("\n") ? "\n" : " ")),
    );
    preview.removeAttribute("tabindex");
    return h("li", h("button", { onclick }, h("time", when), preview));
  };
  const clear = () => {
    clearHistory();
    dialog.close();
  };
  const list = [
    h("ul.history", entries.map(entry)),
    h("div.actions", h("button", { onclick: clear }, t("history.clear"))),
  ];
  const dialog = openDialog(t("history"), entries.length ? list : h("p.hint", t("history.empty")), {
    wide: true,
  });
}
