// Show what an import would do, before it does anything.

import { h, refill } from "../dom.js";
import { judgementAt, saveJudgements } from "../judgements.js";
import { t } from "../language.js";
import { state, update } from "../state.js";
import { readFile } from "../transfer.js";
import { choose, openDialog, showError } from "./dialog.js";
import { offerUndo } from "./grades.js";
import { table } from "./table.js";

const PREVIEW = 5;
const MAX_CONFLICTS = 200;

/** Null if the file's encoding is unclear and the user names none. */
async function read(file, chosen) {
  const { readings, ...found } = await readFile(file, chosen);
  if (!readings) return found;
  const lines = Object.entries(readings).map(([name, line]) =>
    h("p.verbatim", h("strong", name), ` ${line}`),
  );
  const encoding = await choose(
    t("import.encoding"),
    [h("p", t("import.encoding_body")), lines],
    Object.keys(readings).map((name) => ({ label: name, value: name })),
  );
  return encoding && read(file, { encoding });
}

export async function importJudgements(file) {
  try {
    const found = await read(file);
    if (found) review(file.name, found);
  } catch (error) {
    showError(t("import.failed"), error);
  }
}

/** An import adds to what is there. It replaces a grade only if the user says so. */
function review(name, { encoding, judgements }) {
  const input = h("input", { value: state.index, list: "indices", oninput: () => draw() });
  const [effects, buttons] = [h("div.effects"), h("div.actions")];
  const plan = () => {
    const index = input.value.trim();
    const rows = judgements.map((judgement) => ({ ...judgement, index }));
    const clashes = rows.filter((row) => ![undefined, row.grade].includes(judgementAt(row)?.grade));
    return { index, added: rows.filter((row) => !judgementAt(row)), clashes };
  };

  function apply(replaces) {
    const { index, added, clashes } = plan();
    const replaced = replaces ? clashes : [];
    dialog.close();
    update({ index });
    saveJudgements([...added, ...replaced]);
    const message = t("import.done", { index, added: added.length, replaced: replaced.length });
    offerUndo(message, added.length + replaced.length);
  }

  function draw() {
    const { index, added, clashes } = plan();
    const same = judgements.length - added.length - clashes.length;
    const conflict = (row) => {
      const { title, grade } = judgementAt(row);
      return [row.query, title || row.id, grade, row.grade];
    };
    refill(
      effects,
      h("p", t("import.effects", { added: added.length, same, clashes: clashes.length })),
      clashes.length > 0 &&
        table(
          "conflicts",
          ["query", "hit", "mine", "file"],
          clashes.slice(0, MAX_CONFLICTS).map(conflict),
        ),
    );
    const button = (style, label, replaces) =>
      h("button", { class: style, disabled: !index, onclick: () => apply(replaces) }, t(label));
    refill(
      buttons,
      h("button", { onclick: () => dialog.close() }, t("cancel")),
      clashes.length > 0 && button("danger", "import.replace", true),
      button("primary", clashes.length ? "import.keep" : "import.confirm", false),
    );
  }

  draw();
  const preview = judgements.slice(0, PREVIEW).map(({ query, id, grade }) => [query, id, grade]);
  const body = h(
    "div.form",
    h("label.field", t("import.index"), input),
    h(
      "datalist",
      { id: "indices" },
      (state.indices ?? []).map((value) => h("option", { value })),
    ),
    h("p.hint", t("import.read", { name, encoding, count: judgements.length })),
    table("preview", ["query", "id", "grade"], preview),
    effects,
  );
  const dialog = openDialog(t("import.title"), [body, buttons], { wide: true });
}
