// How the question was understood and the hits were scored, step by step.

import { h } from "../dom.js";
import { t, wording } from "../language.js";
import { huffmanTree } from "../pictures/huffman.js";
import { dependencyParse } from "../pictures/parse.js";
import { senseGraph } from "../pictures/sense-graph.js";
import { contributions, signalBar, signalLegend } from "../pictures/signals.js";
import { movement, titleOf } from "./hit-text.js";
import { emptyState } from "./notices.js";
import { canExplain, showWhy } from "./why.js";

const SENSES_SHOWN = 3;
const LEMMAS_SHOWN = 8;

export function explain(result) {
  const { explanation } = result;
  if (!explanation) return emptyState(t("empty.unexplained"), t("empty.unexplained_body"));
  const { words, keywords, graph, tree, question_wpl: wpl } = explanation;
  const scored = result.rescored.filter(canExplain);
  const senseless = keywords.filter(({ senses }) => !senses.length).map(({ word }) => word);
  const picture = (drawing) => h("div.scroll", { tabindex: 0 }, drawing);
  return h(
    "div.explain",
    scored.length > 0 && step("signals", signalShares(result, scored)),
    step("keywords", h("ul.keywords", keywords.map(keyword))),
    step("senses", [
      h("div.senses", keywords.filter(({ senses }) => senses.length).map(senseList)),
      senseless.length > 0 &&
        h("p.hint.senseless", t("explain.no_senses", { words: senseless.join(", ") })),
    ]),
    h("p.hint.papers", t("explain.papers")),
    step("parse", [picture(dependencyParse(words, keywords)), parseKey(words)]),
    step("tree", keywords.length > 0 && picture(huffmanTree(tree, keywords)), {
      wpl: wpl.toFixed(2),
    }),
    step(
      "graph",
      graph.nodes.length ? picture(senseGraph(graph)) : h("p.hint", t("explain.no_graph")),
    ),
  );
}

const step = (name, content, values) =>
  h(
    "section.card.step",
    { class: `step-${name}` },
    h("h2", t(`explain.${name}`)),
    h("p.hint", t(`explain.${name}_body`, values)),
    content,
  );

/** What the abbreviations in this parse stand for. A label such as `nmod:prep` goes by its start. */
function parseKey(words) {
  const meaning = (group, name) =>
    wording(`${group}.${name}`) ?? wording(`${group}.${name.split(":")[0]}`);
  const entries = (group, names) =>
    [...new Set(names)]
      .filter((name) => name && meaning(group, name))
      .map((name) => h("li", h("code", name), meaning(group, name)));
  return h(
    "ul.legend.parse-key",
    entries(
      "role",
      words.map(({ role }) => role),
    ),
    entries(
      "arc",
      words.map(({ label }) => label),
    ),
    entries(
      "tag",
      words.map(({ tag }) => tag),
    ),
  );
}

const meter = (share) =>
  h("span.meter", h("i", { style: { width: `${100 * Math.min(share, 1)}%` } }));

function keyword({ word, weight, head, synonyms, confidence }) {
  const synonym = (text) => h("span.chip", text, h("small", confidence[text].toFixed(2)));
  return h(
    "li",
    h(
      "div.line",
      h("span.word", h("b", word), head && h("span.badge.new", t("explain.head"))),
      meter(weight),
      h("span.number", weight.toFixed(2)),
    ),
    synonyms.length > 0 && h("div.chips", synonyms.map(synonym)),
  );
}

function senseList({ word, senses: all }) {
  const sorted = [...all].sort((a, b) => b.chosen - a.chosen || b.score - a.score);
  const total = Math.max(
    1,
    all.reduce((sum, { score }) => sum + score, 0),
  );
  const sense = ({ name, gloss, lemmas, score, chosen }) =>
    h(
      "li",
      { class: chosen ? "chosen" : "" },
      h(
        "div.line",
        h("span.word", h("code", name), chosen && h("span.badge.up", t("explain.chosen"))),
        meter(score / total),
        h("span.number", score.toFixed(2)),
      ),
      h("p", { lang: "en" }, gloss),
      h(
        "p.hint.lemmas",
        lemmas.slice(0, LEMMAS_SHOWN).map((lemma) => h("span", lemma)),
      ),
    );
  const rest = sorted.slice(SENSES_SHOWN);
  return h(
    "section",
    h("h3", word),
    h("ul", sorted.slice(0, SENSES_SHOWN).map(sense)),
    rest.length > 0 &&
      h(
        "details",
        h("summary", t("explain.more_senses", { count: rest.length })),
        h("ul", rest.map(sense)),
      ),
  );
}

function signalShares(result, rows) {
  const parts = rows.map(contributions);
  const longest = Math.max(
    ...parts.map((list) => list.reduce((sum, { points }) => sum + Math.abs(points), 0)),
  );
  const line = (row, n) =>
    h(
      "li",
      h(
        "button",
        { onclick: () => showWhy(result, row) },
        h("b", row.rank),
        movement(row),
        h("span.title", titleOf(row)),
        signalBar(parts[n], longest),
        h("span.number", row.score.toFixed(2)),
      ),
    );
  return [h("ol.shares", rows.map(line)), signalLegend(parts[0])];
}
