// The buttons that grade one hit, and taking a change back.

import { h } from "../dom.js";
import { undo } from "../judgements.js";
import { t } from "../language.js";
import { toast } from "./dialog.js";

export const GRADES = [0, 1, 2, 3];

/** `pick` is given a grade, or null to remove it. A grade off the scale gets a button too. */
export function gradeButtons(current, pick, { tabindex = null, focus = null } = {}) {
  const button = (grade, title, style, text) => {
    const attributes = {
      class: style,
      title,
      tabindex,
      "aria-label": title,
      "aria-pressed": grade === null ? null : grade === current,
      "data-focus": focus && `${focus}.${grade}`,
      // By the second click of a double one, another row may lie under the pointer.
      onclick: ({ detail }) => detail < 2 && grade !== current && pick(grade),
    };
    return h("button", attributes, text);
  };
  const graded = (grade) =>
    button(
      grade,
      GRADES.includes(grade) ? `${grade} · ${t(`grade.${grade}`)}` : String(grade),
      `grade-${Math.max(0, Math.min(Math.ceil(grade), GRADES.at(-1)))}`,
      +grade.toFixed(2),
    );
  const remove = button(null, t("grade.remove"), "remove", "×");
  remove.disabled = current === undefined;
  const offered = [...new Set([...GRADES, current ?? 0])];
  return h("div.grades", { role: "group", "aria-label": t("grade") }, offered.map(graded), remove);
}

export function undoLast() {
  const count = undo();
  toast(count === null ? t("undo.nothing") : t("undo.done", { count }));
}

export const offerUndo = (message, count = 1) =>
  toast(message, count > 0 && h("button.link", { onclick: undoLast }, t("undo")));
