// Every judgement of an index, with import and export.

import { openComparison } from "../actions.js";
import { h } from "../dom.js";
import { allJudgements, canUndo, judgementsOf, saveJudgements } from "../judgements.js";
import { t } from "../language.js";
import { writeLink } from "../link.js";
import { region, state, update } from "../state.js";
import { exportJudgements, fetchTitles } from "../transfer.js";
import { choose } from "./dialog.js";
import { gradeButtons, offerUndo, undoLast } from "./grades.js";
import { importJudgements } from "./import-dialog.js";
import { indexPicker } from "./index-picker.js";
import { emptyState } from "./notices.js";

const PAGE = 100;

const expanded = new Set();
let shown = PAGE;

export function judgementList() {
  const keys = ["judgements", "index", "view"];
  const onPick = () => {
    shown = PAGE;
    update({ judgements: true });
    writeLink();
  };
  // An index that has gone from the cluster may still have judgements to export.
  const picker = indexPicker(onPick, () => allJudgements().map(({ index }) => index));
  const whenShown = (draw) => () => state.view === "judgements" && draw(judgementsOf(state.index));
  return h(
    "section.judgements",
    h("div.toolbar", picker, file, region(h("div.toolbar.spacer"), keys, whenShown(toolbar))),
    region(h("div"), keys, whenShown(list)),
  );
}

// It is never drawn again, since the file chooser may be open on it.
const file = h("input", {
  type: "file",
  hidden: true,
  onchange: () => file.files[0] && importJudgements(file.files[0]).finally(() => (file.value = "")),
});

function toolbar(judgements) {
  const queries = new Set(judgements.map(({ query }) => query)).size;
  const button = (name, kind, disabled, onclick) =>
    h("button", { class: kind, disabled, "data-focus": name, onclick }, t(name));
  return [
    h(
      "span.total",
      t("judgements.count", { count: judgements.length }),
      " · ",
      t("judgements.queries", { count: queries }),
    ),
    h("span.spacer"),
    button("undo", "quiet", !canUndo(), undoLast),
    button("judgements.clear", "quiet", !judgements.length, () =>
      removeAll(judgementsOf(state.index)),
    ),
    button("import", "", false, () => file.click()),
    button("export", "primary", !judgements.length, () => exportJudgements(state.index)),
  ];
}

async function removeAll(judgements) {
  const body = t("judgements.clear_body", { count: judgements.length, index: state.index });
  if (
    await choose(t("judgements.clear"), body, [{ label: t("delete"), kind: "danger", value: true }])
  ) {
    saveJudgements(judgements.map((judgement) => ({ ...judgement, grade: null })));
    offerUndo(t("judgements.removed", { count: judgements.length }));
  }
}

function list(judgements) {
  if (!judgements.length) return emptyState(t("empty.judgements"), t("empty.judgements_body"));
  const groups = [...Map.groupBy(judgements, ({ query }) => query)].sort(([a], [b]) =>
    a.localeCompare(b),
  );
  const more = () => {
    shown += PAGE;
    update({ judgements: true });
  };
  return [
    h("div.card.queries", groups.slice(0, shown).map(group)),
    groups.length > shown &&
      h("button", { "data-focus": "more", onclick: more }, t("judgements.more")),
    h(
      "p.hint",
      t("judgements.next"),
      " ",
      h("code", "sensebridge tune FILE.csv --url URL --index NAME"),
    ),
  ];
}

function group([query, judgements]) {
  const search = () => openComparison(judgements[0].index, query);
  const regrade = (judgement, grade) => {
    saveJudgements([{ ...judgement, grade }]);
    offerUndo(
      grade === null
        ? t("judgements.removed", { count: 1 })
        : t("judgements.regraded", { from: judgement.grade, to: grade }),
    );
  };
  const row = (judgement) =>
    h(
      "li",
      h("span.title", judgement.title || h("span.hint", t("judgements.imported"))),
      h("code.id", judgement.id),
      gradeButtons(judgement.grade, (grade) => regrade(judgement, grade), {
        focus: JSON.stringify([query, judgement.id]),
      }),
    );
  // Rows are drawn only for an open query, since an imported file may have many thousands.
  const rows = h("ul");
  const fill = () =>
    rows.append(
      ...judgements.sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true })).map(row),
    );
  if (expanded.has(query)) fill();
  const ontoggle = ({ target }) => {
    expanded[target.open ? "add" : "delete"](query);
    if (target.open && !rows.firstChild) fill();
    if (target.open) fetchTitles(judgements);
  };
  const relevant = judgements.filter(({ grade }) => grade > 0).length;
  return h(
    "details",
    { open: expanded.has(query), ontoggle },
    h(
      "summary",
      h("b", query),
      h("span.hint", t("judgements.relevant", { relevant, count: judgements.length })),
    ),
    rows,
    h("button.link", { onclick: search }, t("judgements.search")),
  );
}
