// Which fields are the title and body, and which search the box sends. The user can change both.

import { openComparison, searchAgain } from "../actions.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { ownOf, setOwn } from "../own.js";
import { openDialog, toast } from "./dialog.js";

const MAX_BODY_FIELDS = 16;
const EXAMPLE = '{"query": {"match": {"name": "{{query}}"}}}';

export function indexSetup(result, isFromBox) {
  const { index, fields, defaults, as_template: template, question } = result;
  const listed = (names) => h("code", names?.join(", ") || t("fields.none"));
  const link = (name, onclick) => h("button.link", { "data-focus": name, onclick }, t(name));
  const hasTemplate = ownOf(index).template ?? defaults.template;
  const adopt = () => {
    setOwn(index, { template });
    openComparison(index, question);
    toast(t("template.adopted"));
  };
  const chosen = { ...defaults.fields, ...ownOf(index).fields };
  return h(
    "p.index-setup",
    h("span", t("fields.title"), listed(fields?.title ?? (chosen.title && [chosen.title]))),
    h("span", t("fields.body"), listed(fields?.body ?? chosen.body)),
    link("fields.change", () => chooseFields(result)),
    h("span.spacer"),
    isFromBox && h("span", t(hasTemplate ? "template.own" : "template.usual")),
    isFromBox && link("template.change", () => editTemplate(result)),
    !isFromBox && template && link("template.adopt", adopt),
  );
}

/** `save` is given the form's data, or null to go back to the defaults. */
function form(title, content, save) {
  const end = (data) => {
    save(data);
    dialog.close();
    searchAgain();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    end(new FormData(event.target));
  };
  const buttons = h(
    "div.actions",
    h("button", { type: "button", onclick: () => end(null) }, t("use_default")),
    h("button.primary", t("apply")),
  );
  const dialog = openDialog(title, h("form.form", { onsubmit }, content, buttons), { wide: true });
}

function chooseFields({ index, fields, text_fields: found, defaults }) {
  const chosen = { ...defaults.fields, ...ownOf(index).fields };
  const title = chosen.title ?? fields?.title[0] ?? "";
  const body = chosen.body ?? fields?.body ?? [];
  const names = [...new Set([title, ...body, ...found])].filter(Boolean);
  const box = (value) =>
    h(
      "label",
      h("input", { type: "checkbox", name: "body", value, checked: body.includes(value) }),
      value,
    );
  const content = [
    h("p.hint", t("fields.hint")),
    h(
      "label.field",
      t("fields.title"),
      h(
        "select",
        { name: "title" },
        names.map((value) => h("option", { value, selected: value === title }, value)),
      ),
    ),
    h("fieldset.checks", h("legend", t("fields.body")), names.map(box)),
  ];
  form(t("fields.change"), content, (data) => {
    const title = data?.get("title");
    const body = data?.getAll("body").filter((name) => name !== title);
    setOwn(index, { fields: data ? { title, body: body.slice(0, MAX_BODY_FIELDS) } : undefined });
  });
}

function editTemplate({ index, defaults, as_template: current }) {
  const text = ownOf(index).template ?? defaults.template ?? current ?? EXAMPLE;
  const area = h("textarea.copy", { name: "template", rows: 14, spellcheck: "false" }, text);
  // A faulty template would fail the search, and take this dialog's link off the page with it.
  area.addEventListener("input", () => area.setCustomValidity(problemWith(area.value)));
  const content = h("label.field", h("span.hint", t("template.hint", { mark: "{{query}}" })), area);
  form(t("template.change"), content, (data) => setOwn(index, { template: data?.get("template") }));
}

function problemWith(text) {
  try {
    const isWhole = JSON.stringify(JSON.parse(text).query ?? "").includes("{{query}}");
    return isWhole ? "" : t("template.hint", { mark: "{{query}}" });
  } catch {
    return t("error.bad_json");
  }
}

/** For a search that failed, and so has no fields to show. */
export function forgetButton(index) {
  const { fields, template } = ownOf(index);
  const onclick = () => {
    setOwn(index, { fields: undefined, template: undefined });
    searchAgain();
  };
  return (fields || template) && h("p", h("button.link", { onclick }, t("template.forget")));
}
