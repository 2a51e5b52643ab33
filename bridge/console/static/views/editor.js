// The Dev Tools editor: a transparent textarea over a coloured copy of its text.

import { addToEditor, readEditor, sendFromEditor } from "../actions.js";
import { h, isComposing, refill } from "../dom.js";
import { clearHistory, readHistory } from "../history.js";
import { keyCaps } from "../keyboard.js";
import { t } from "../language.js";
import { asCurl, asText, spanAt } from "../requests.js";
import { region, state, update, watch } from "../state.js";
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
  const caretLine = () => area.value.slice(0, area.selectionStart).split("\n").length - 1;

  function markRequest() {
    const [first, end] = spanAt(area.value.split("\n"), caretLine()) ?? [];
    [...mirror.children].forEach((line, n) =>
      line.classList.toggle("current", n >= first && n < end),
    );
  }

  function paint() {
    const line = (text, n) =>
      h("div.line", { class: n === state.mistake?.line ? "wrong" : "" }, coloured(text));
    refill(mirror, area.value.split("\n").map(line));
    markRequest();
  }

  area.addEventListener("input", () => update({ editor: area.value, mistake: null }));
  for (const type of ["keyup", "click", "selectionchange"])
    area.addEventListener(type, markRequest);
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || isComposing(event)) return;
    if (event.ctrlKey || event.metaKey) sendFromEditor(caretLine());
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
      const searched = state.result?.request;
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
  watch(["caret"], () => {
    area.setSelectionRange(state.caret, state.caret);
    markRequest();
    mirror.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  });

  function copyCurl() {
    const { request } = readEditor(caretLine());
    if (request) copy(asCurl(request, state.options, state.account), t("copy.curl_done"));
  }

  const toolbar = region(h("div.toolbar"), [], () => [
    h("button.primary", { onclick: () => sendFromEditor(caretLine()) }, t("editor.send")),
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
