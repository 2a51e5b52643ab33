// Say so, in every view, when judgements are at risk.

import { h } from "../dom.js";
import { discardUnreadable, unreadableEntries, unsavedJudgements } from "../judgements.js";
import { t } from "../language.js";
import { download, exportJudgements } from "../transfer.js";
import { choose } from "./dialog.js";
import { notice } from "./notices.js";

export const storageWarnings = () => [
  unsaved(unsavedJudgements()),
  unreadable(unreadableEntries()),
];

function unsaved(judgements) {
  const indices = [...new Set(judgements.map(({ index }) => index))];
  const save = (index) =>
    h("button", { onclick: () => exportJudgements(index) }, t("storage.export", { index }));
  const count = judgements.length;
  return (
    count > 0 &&
    notice(
      "error",
      t("storage.unsaved", { count }),
      h("p", t("storage.unsaved_body")),
      indices.map(save),
    )
  );
}

function unreadable(entries) {
  const count = Object.keys(entries).length;
  const save = () =>
    download("unreadable-judgements.json", JSON.stringify(entries, null, 2), "application/json");
  const discard = async () => {
    const choices = [{ label: t("delete"), kind: "danger", value: true }];
    if (await choose(t("storage.unreadable", { count }), t("storage.discard_body"), choices))
      discardUnreadable();
  };
  const buttons = [
    h("button", { onclick: save }, t("storage.download")),
    h("button", { onclick: discard }, t("delete")),
  ];
  return (
    count > 0 &&
    notice(
      "warning",
      t("storage.unreadable", { count }),
      h("p", t("storage.unreadable_body")),
      buttons,
    )
  );
}
