// The Huffman tree of the keywords' weights.

import { svg } from "../dom.js";
import { t } from "../language.js";
import { picture, textWidth } from "./canvas.js";

const LEVEL = 54;
const GAP = 12;

export function huffmanTree(tree, keywords) {
  const head = keywords.find((keyword) => keyword.head)?.word;
  const edges = [],
    nodes = [];
  let width = 0,
    height = 0;

  /** Leaves take the next free place, and a parent sits midway above its children. */
  function place({ word, weight, children }, y) {
    if (!children.length) {
      const size = Math.max(textWidth(word, 16, 600), 28) + 20;
      const x = width + GAP / 2 + size / 2;
      width += size + GAP;
      height = Math.max(height, y + 38);
      nodes.push(
        svg(
          "g",
          { class: word === head ? "head" : "keyword" },
          svg("rect", { x: x - size / 2, y: y - 16, width: size, height: 32, rx: 8 }),
          svg("text.word", { x, y: y + 6 }, word),
          svg("text.note", { x, y: y + 31 }, weight.toFixed(2)),
        ),
      );
      return x;
    }
    const below = children.map((child) => place(child, y + LEVEL));
    const x = (below[0] + below.at(-1)) / 2;
    edges.push(below.map((to) => svg("path.edge", { d: `M${x} ${y} L${to} ${y + LEVEL - 10}` })));
    nodes.push(
      svg("circle", { cx: x, cy: y, r: 17 }),
      svg("text.note", { x, y: y + 4 }, weight.toFixed(2)),
    );
    return x;
  }

  place(tree, 20);
  return picture(t("explain.tree"), width, height, edges, nodes);
}
