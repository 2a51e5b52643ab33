// The sense graph in two columns, which keeps every label readable: the question's senses on the
// left, and the senses of the hits' words on the right. Links within a column bulge inwards.

import { svg } from "../dom.js";
import { t } from "../language.js";
import { picture, textWidth } from "./canvas.js";

const ROW = 24;
const SPAN = 200;
const TOP = 34;

export function senseGraph({ nodes: all, edges }) {
  // Two keywords may share a sense. It goes by those that it was chosen for.
  const nodes = all.map((node) => ({ ...node, word: node.chosen_for.join(", ") || node.word }));
  const words = [...new Set(nodes.map(({ word }) => word))];
  const own = nodes
    .filter(({ target }) => target)
    .sort((a, b) => words.indexOf(a.word) - words.indexOf(b.word) || b.rank - a.rank);
  const linked = (a, b) =>
    edges.some(({ source, target }) => source === Math.min(a, b) && target === Math.max(a, b));
  // Each context sense goes near the mean place of those that it links to, so fewer lines cross.
  const pull = ({ synset }) => {
    const places = own.flatMap((node, n) => (linked(node.synset, synset) ? [n] : []));
    return places.reduce((sum, n) => sum + n, 0) / (places.length || 1);
  };
  const context = nodes
    .filter(({ target }) => !target)
    .map((node) => ({ ...node, pull: pull(node) }))
    .sort((a, b) => a.pull - b.pull);

  const labels = (column) =>
    Math.max(110, ...column.map(({ word, name }) => textWidth(`${word}  ${name}`, 13, 600))) + 24;
  const rows = Math.max(own.length, context.length);
  const left = labels(own),
    right = left + SPAN;
  const places = new Map();
  for (const [column, x] of [
    [own, left],
    [context, right],
  ]) {
    column.forEach((node, n) =>
      places.set(node.synset, { x, y: TOP + ((n + 0.5) * rows * ROW) / column.length, node }),
    );
  }

  const heaviest = Math.max(...edges.map(({ weight }) => weight));
  const edge = ({ source, target, weight }) => {
    const [a, b] = [places.get(source), places.get(target)];
    const bulge = Math.min(SPAN / 3, 16 + Math.abs(a.y - b.y) / 4) * (a.x === left ? 1 : -1);
    const bend = a.x === b.x ? a.x + bulge : left + SPAN / 2;
    const isChosen = [a, b].some(({ node }) => node.chosen_for.length);
    const d = `M${a.x} ${a.y} C${bend} ${a.y} ${bend} ${b.y} ${b.x} ${b.y}`;
    const title = svg("title", `${a.node.name} – ${b.node.name}: ${weight.toFixed(2)}`);
    return svg(
      "path.link",
      { d, class: isChosen ? "chosen" : "", "stroke-width": 0.6 + (1.8 * weight) / heaviest },
      title,
    );
  };
  const highest = Math.max(...nodes.map(({ rank }) => rank));
  const dot = ({ x, y, node: { word, name, rank, target, chosen_for: chosenFor } }) =>
    svg(
      "g.sense",
      { class: chosenFor.length ? "chosen" : "" },
      svg("title", `PageRank ${rank.toFixed(3)}`),
      svg("circle", { cx: x, cy: y, r: 3 + 6 * Math.sqrt(rank / highest) }),
      svg(
        target ? "text.end" : "text.start",
        { x: x + (target ? -15 : 15), y: y + 4 },
        svg("tspan.name", word),
        svg("tspan.note", { dx: 6 }, name),
      ),
    );
  return picture(
    t("explain.graph"),
    right + labels(context),
    TOP + rows * ROW + 4,
    svg("text.note.end", { x: left + 8, y: 16 }, t("explain.own_senses")),
    svg(
      "text.note.start",
      { x: right - 8, y: 16 },
      t(context.length ? "explain.context_senses" : "explain.no_links"),
    ),
    edges.map(edge),
    [...places.values()].map(dot),
  );
}
