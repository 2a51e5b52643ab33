// Why a hit is where it is: what matched, whom it swapped with, and how its score adds up.

import { h } from "../dom.js";
import { t, wording } from "../language.js";
import { contributions, signalBar, signalHint, signalName } from "../pictures/signals.js";
import { openDialog } from "./dialog.js";
import { direction, marked, movement, plainText, titleOf } from "./hit-text.js";
import { signed, table } from "./table.js";

const RIVALS_SHOWN = 3;
const REASONS_SHOWN = 3;
const WORST_FIRST = [
  "missing",
  "body_synonym",
  "body",
  "meaning",
  "title_synonym",
  "engine",
  "title",
];

export const canExplain = (row) => Object.keys(row.parts).length > 0 && row.rank !== null;

export function showWhy(result, row) {
  const others = new Map([...result.engine, ...result.rescored].map((r) => [r.rank, r]));
  const rivals = [...others.values()].filter((other) => canExplain(other));
  const wasAbove = (a, b) => (a.engine_rank ?? Infinity) < (b.engine_rank ?? Infinity);
  const passed = rivals.filter((other) => wasAbove(other, row) && other.rank > row.rank);
  const ahead = rivals.filter((other) => wasAbove(row, other) && other.rank < row.rank);
  const body = h(
    "div.why",
    { tabindex: -1, autofocus: true },
    h("p.title", movement(row), h("span", titleOf(row))),
    part("matched", matches(result, row)),
    swaps("passed", result, row, passed),
    swaps("behind", result, row, ahead),
    !passed.length && !ahead.length && h("p.hint", t("why.no_swaps")),
    part("sum", sum(row)),
  );
  const title = t(`why.title_${direction(row)}`, { from: row.engine_rank, to: row.rank });
  openDialog(title, body, { wide: true });
}

const part = (name, content, values) =>
  h("section", { class: `why-${name}` }, h("h3", t(`why.${name}`, values)), content);

const found = ({ keyword, how, text }) => t(`found.${how}`, { keyword, text });

function matches({ explanation, rules }, row) {
  const line = (finding) => {
    const { senses } = explanation.keywords.find(({ word }) => word === finding.keyword);
    const sense = finding.how.endsWith("synonym") && senses.find(({ chosen }) => chosen);
    const gloss = sense && h("small", t("found.sense", { gloss: sense.gloss.split(";")[0] }));
    return h("li", { class: finding.how === "missing" ? "missing" : "" }, found(finding), gloss);
  };
  const points = row.parts.rules ?? 0;
  return [
    h(
      "ul.findings",
      row.findings.map(line),
      Math.abs(points) >= 0.005 &&
        h("li.rule", t("found.rule", { rules: named(rules), points: signed(points, 2) })),
      explanation.mode === "deep" && h("li.model", t(row.was_read ? "found.read" : "found.unread")),
    ),
    row.excerpt.length > 0 &&
      explanation.mode !== "paper" &&
      h("blockquote", { dir: "auto" }, h("small", t("why.passage")), marked(row.excerpt)),
  ];
}

const named = (rules) => rules.join(", ") || t("found.other_clauses");

/** The hits that it swapped with, among those on either page, the highest first. */
function swaps(name, result, row, rivals) {
  const item = (rival) => {
    const [winner, loser] = name === "passed" ? [row, rival] : [rival, row];
    const heading = t("why.rival", { title: plainText(rival.title) || rival.id, rank: rival.rank });
    return h(
      "li",
      h("b", heading),
      h("p", t(`why.${name}_by`, { lead: (winner.score - loser.score).toFixed(2) })),
      h("ul", reasons(result, winner, loser)),
    );
  };
  const items = rivals.sort((a, b) => a.rank - b.rank).map(item);
  const rest = items.slice(RIVALS_SHOWN);
  const more = h(
    "details",
    h("summary", t("why.more", { count: rest.length })),
    h("ul.rivals", rest),
  );
  const shown = [h("ul.rivals", items.slice(0, RIVALS_SHOWN)), rest.length > 0 && more];
  return items.length > 0 && part(name, shown, { count: items.length });
}

/** The parts in which the winner leads most, then all the others as one. They add up to its lead. */
function reasons({ rules }, winner, loser) {
  const hundredths = (value) => Math.round(100 * value);
  const leads = Object.keys(winner.parts)
    .map((name) => ({ name, lead: hundredths(winner.parts[name] - loser.parts[name]) }))
    .filter(({ name, lead }) => name !== "base" && lead > 0)
    .sort((a, b) => b.lead - a.lead)
    .slice(0, REASONS_SHOWN);
  const whole = hundredths(Number((winner.score - loser.score).toFixed(2)));
  const rest = leads.reduce((left, { lead }) => left - lead, whole);
  const level = (row, keyword) =>
    WORST_FIRST.indexOf(row.findings.find((other) => other.keyword === keyword)?.how ?? "missing");
  const words = winner.findings.filter(
    ({ keyword }) => level(winner, keyword) > level(loser, keyword),
  );
  const line = (text, lead) => h("li", h("span", text), h("span.number", signed(lead / 100, 2)));
  return [
    leads.map(({ name, lead }) =>
      line(wording(`reason.${name}`, { rules: named(rules ?? []) }), lead),
    ),
    rest !== 0 && line(t("reason.rest"), rest),
    words.length > 0 && h("li.words", t("why.words", { words: words.map(found).join(" ") })),
  ];
}

function sum(row) {
  const parts = contributions(row).sort((a, b) => b.points - a.points);
  const rounded = (value) => Number(value.toFixed(2));
  const { rules } = row.parts;
  const lines = parts.filter(({ points }) => rounded(points) !== 0);
  if (rules !== undefined) lines.push({ name: "rules", points: rules });
  // The base takes up the rounding, so that the figures add up as they are shown.
  const base = lines.reduce((left, { points }) => left - rounded(points), rounded(row.score));
  const line = ({ name, points, style }) => [
    [h("i.swatch", { style }), signalName(name), h("small", signalHint(name))],
    signed(points, 2),
  ];
  const total = [h("b", t("why.total")), h("b", row.score.toFixed(2))];
  return [
    signalBar(
      parts,
      parts.reduce((size, { points }) => size + Math.abs(points), 0),
    ),
    table(
      "signals",
      ["part", "points"],
      [...[...lines, { name: "base", points: base }].map(line), total],
    ),
  ];
}
