// The engine's order beside the rescored one, with grades and nDCG.

import { h, svg } from "../dom.js";
import { gradeOf, judgementsOf, saveJudgements } from "../judgements.js";
import { isPlainKey, keyCaps } from "../keyboard.js";
import { t } from "../language.js";
import { DEPTH, ndcg } from "../ndcg.js";
import { state } from "../state.js";
import { GRADES, gradeButtons, offerUndo } from "./grades.js";
import { abridged, direction, marked, movement, plainText, titleOf } from "./hit-text.js";
import { emptyState } from "./notices.js";
import { changeBadge } from "./table.js";
import { canExplain, showWhy } from "./why.js";

const SIDES = ["engine", "rescored"];
const [TITLE_ROOM, EXCERPT_ROOM] = [85, 100];
const ALIASES = { ArrowDown: "j", ArrowUp: "k", ArrowLeft: "h", ArrowRight: "l", Delete: "x" };

// The one hit that Tab stops at. It outlives a redraw, and starts afresh with each result.
let cursor = { result: null, serial: 0 };

export function compare(result) {
  if (!result.rescored.length) {
    const name = (result.total?.value ?? result.total) === 0 ? "no_hits" : "no_page";
    return emptyState(t(`empty.${name}`), t(`empty.${name}_body`));
  }
  if (cursor.result !== result)
    cursor = {
      result,
      serial: cursor.serial + 1,
      side: result.skipped ? "engine" : "rescored",
      place: 0,
    };
  const scores = quality(result);
  const column = (side) =>
    h(
      "section.side",
      { class: side },
      h("header", h("h2", t(`side.${side}`)), scores && scoreCard(scores, side)),
      h(
        "ol",
        result[side].map((row, place) => hit(result, side, row, place)),
      ),
    );
  const isRescored = !result.skipped;
  return [
    h(
      "div.compare",
      { class: isRescored ? "" : "single", onkeydown: (event) => onKey(event, result) },
      column("engine"),
      isRescored && [slopes(result), column("rescored")],
    ),
    h(
      "p.key-line",
      isRescored && [h("mark", t("mark.keyword")), h("mark.synonym", t("mark.synonym"))],
      h("span.spacer"),
      ["move", "grade", ...(isRescored ? ["why"] : [])].map((name) =>
        h("span.shortcut", keyCaps(name), t(`keys.${name}_short`)),
      ),
    ),
  ];
}

/** Where a grade for this hit is kept, or null if it cannot have one. */
const placeOf = ({ index, question }, { id }) =>
  question && id ? { index, query: question, id } : null;

function quality(result) {
  if (!result.question || result.start > 0) return null;
  const judged = judgementsOf(result.index).filter(({ query }) => query === result.question);
  const grades = new Map(judged.map(({ id, grade }) => [id, grade]));
  const measure = (side) => {
    const ids = result[side].slice(0, DEPTH).map(({ id }) => id);
    return {
      value: ndcg(ids, grades),
      judged: ids.filter((id) => grades.has(id)).length,
      shown: ids.length,
    };
  };
  return Object.fromEntries(SIDES.map((side) => [side, measure(side)]));
}

function scoreCard(scores, side) {
  const { value, judged, shown } = scores[side];
  const gain = Number((value - scores.engine.value).toFixed(3));
  return h(
    "div.ndcg",
    h("span.hint", t("ndcg.judged", { judged, shown })),
    h("span.hint", { title: t("ndcg.hint") }, `nDCG@${DEPTH}`),
    h("output", value === null ? "–" : value.toFixed(3)),
    gain !== 0 && changeBadge(gain),
  );
}

/** Once another search has started, the hits on show take no more grades. */
const isCurrent = (result) => result === state.result && !state.loading;

function setGrade(result, row, grade) {
  const place = placeOf(result, row);
  if (!place || !isCurrent(result)) return;
  const from = gradeOf(place);
  saveJudgements([{ ...place, grade, title: plainText(row.title) }]);
  if (from === undefined || from === grade) return;
  offerUndo(
    grade === null
      ? t("judgements.removed", { count: 1 })
      : t("judgements.regraded", { from, to: grade }),
  );
}

function hit(result, side, row, place) {
  const judgement = placeOf(result, row);
  const score = side === "engine" ? row.engine_score : row.score;
  const attributes = {
    tabindex: cursor.side === side && cursor.place === place ? 0 : -1,
    "data-focus": `${cursor.serial}.${side}.${place}`,
    "data-id": row.id,
    onfocusin: ({ currentTarget }) => {
      Object.assign(cursor, { side, place });
      for (const other of document.querySelectorAll(".hit")) {
        other.tabIndex = other === currentTarget ? 0 : -1;
        other.classList.toggle("twin", other.dataset.id === row.id);
      }
    },
    // The buttons inside leave the focus on the row, so that the keys carry on from there.
    onmousedown: (event) => {
      if (!event.target.closest("button")) return;
      event.preventDefault();
      // Scrolling now would move the button from under the pointer, and lose the click.
      event.currentTarget.focus({ preventScroll: true });
    },
  };
  return h(
    "li.hit",
    attributes,
    h("div.place", h("b", result.start + place + 1), !result.skipped && movement(row)),
    h(
      "div.text",
      h("div.title", { title: plainText(row.title), dir: "auto" }, titleOf(row, TITLE_ROOM)),
      h(
        "div.excerpt",
        { title: plainText(row.excerpt), dir: "auto" },
        marked(abridged(row.excerpt, EXCERPT_ROOM)),
      ),
    ),
    h(
      "div.facts",
      h("code.id", { title: `${row.index}/${row.id}` }, row.id),
      typeof score === "number" && h("span", { title: t("hit.score") }, score.toFixed(2)),
      canExplain(row) &&
        h("button.link", { tabindex: -1, onclick: () => showWhy(result, row) }, t("why.button")),
      h("span.spacer"),
      judgement &&
        gradeButtons(gradeOf(judgement), (grade) => setGrade(result, row, grade), { tabindex: -1 }),
    ),
  );
}

function onKey(event, result) {
  if (!isPlainKey(event) || !isCurrent(result)) return;
  const { side, place } = cursor;
  const row = result[side][place];
  const go = (to, at) => {
    const last = result[to].length - 1;
    document
      .querySelector(`[data-focus="${cursor.serial}.${to}.${Math.max(0, Math.min(at, last))}"]`)
      ?.focus();
  };
  const key = ALIASES[event.key] ?? event.key.toLowerCase();
  if (key === "j" || key === "k") go(side, place + (key === "j" ? 1 : -1));
  else if (key === "h" || key === "l") go(SIDES[key === "h" ? 0 : 1], place);
  else if (key === "x") setGrade(result, row, null);
  else if (key === "enter" && canExplain(row)) showWhy(result, row);
  else if (GRADES.map(String).includes(key)) {
    // A key that is held down would otherwise grade the whole list.
    if (event.repeat) return;
    setGrade(result, row, Number(key));
    go(side, place + 1);
  } else return;
  event.preventDefault();
}

/** A line from each hit's old place to its new one. Rows have one height, so a row is one unit. */
function slopes({ engine, rescored, start }) {
  const count = Math.max(engine.length, rescored.length);
  const y = (rank) => Math.max(-0.5, Math.min(rank - start - 0.5, count + 0.5));
  const isShown = (rank) => rank > start && rank <= start + count;
  const rows = [...engine.filter(({ rank }) => !isShown(rank)), ...rescored];
  const line = (row) => {
    const [from, to] = [row.engine_rank, row.rank];
    const d = `M0 ${y(from)} C0.5 ${y(from)} 0.5 ${y(to)} 1 ${y(to)}`;
    return svg("path", {
      d,
      class: direction(row),
      "stroke-dasharray": isShown(from) && isShown(to) ? null : "3 4",
    });
  };
  return svg(
    "svg.slopes",
    {
      viewBox: `0 0 1 ${count}`,
      preserveAspectRatio: "none",
      "aria-hidden": true,
      style: { "--rows": count },
    },
    rows.filter((row) => row.engine_rank && row.rank).map(line),
  );
}
