// The dependency parse: words in a row, and an arc from each word's parent down to it.

import { svg } from "../dom.js";
import { t } from "../language.js";
import { picture, textWidth } from "./canvas.js";

const LEVEL = 28;
const GAP = 16;

export function dependencyParse(words, keywords) {
  const caption = ({ tag, role }) => [tag, role].filter(Boolean).join(" · ");
  let width = 0;
  const boxes = words.map((word) => {
    const needs = [
      textWidth(word.word, 16, 600),
      textWidth(caption(word), 11),
      textWidth(word.label, 11) - 8,
      44,
    ];
    const size = Math.max(...needs) + 24;
    width += size + GAP;
    return { x: width - GAP / 2 - size / 2, size };
  });
  const arcs = stacked(words);
  const floor = (Math.max(0, ...arcs.map(({ level }) => level)) + 1) * LEVEL;
  const arrow = (x) => svg("path.arrow", { d: `M${x} ${floor} l-4 -7 h8 z` });

  const arc = ({ at, parent, level }) => {
    const side = Math.sign(at - parent);
    const [from, to, top] = [
      boxes[parent].x + side * Math.max(6, 24 - 5 * level),
      boxes[at].x,
      floor - level * LEVEL,
    ];
    const d = `M${from} ${floor} V${top + 10} q0 -10 ${side * 10} -10 H${to - side * 10} q${side * 10} 0 ${side * 10} 10 V${floor - 6}`;
    return [
      svg("path.edge", { d }),
      arrow(to),
      svg("text.note.halo", { x: (from + to) / 2, y: top - 5 }, words[at].label),
    ];
  };
  const box = (word, at) => {
    const { x, size } = boxes[at];
    const keyword = keywords.find((other) => other.word === word.word);
    return svg(
      "g",
      { class: keyword?.head ? "head" : keyword ? "keyword" : "" },
      word.parent === at && [
        svg("path.edge", { d: `M${x} 16 V${floor - 6}` }),
        arrow(x),
        svg("text.note", { x, y: 11 }, word.label),
      ],
      svg("rect", { x: x - size / 2, y: floor + 3, width: size, height: 34, rx: 8 }),
      svg("text.word", { x, y: floor + 26 }, word.word),
      svg("text.note", { x, y: floor + 54 }, caption(word)),
    );
  };
  return picture(t("explain.parse"), width, floor + 60, arcs.map(arc), words.map(box));
}

/** Each arc sits one level above the shorter arcs that it overlaps. */
function stacked(words) {
  const arcs = words
    .map(({ parent }, at) => ({
      at,
      parent,
      left: Math.min(at, parent),
      right: Math.max(at, parent),
      level: 0,
    }))
    .filter(({ at, parent }) => at !== parent)
    .sort((a, b) => a.right - a.left - (b.right - b.left));
  for (const arc of arcs) {
    const below = arcs.filter((other) => other.left < arc.right && other.right > arc.left);
    arc.level = 1 + Math.max(...below.map(({ level }) => level));
  }
  return arcs;
}
