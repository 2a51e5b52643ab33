// A hit's text with its keywords and synonyms marked, and how far it moved.

import { h } from "../dom.js";
import { t } from "../language.js";

export const marked = (pieces) =>
  pieces.map(({ text, keyword, synonym }) => {
    if (keyword === null) return text;
    return synonym
      ? h("mark.synonym", { title: t("mark.synonym_of", { keyword }) }, text)
      : h("mark", text);
  });

/** With the long stretches between marked words cut, so that the marks fit into `room` bytes. */
export function abridged(pieces, room) {
  const size = (text) => new TextEncoder().encode(text).length;
  const lastMark = pieces.findLastIndex(({ keyword }) => keyword !== null);
  if (size(plainText(pieces.slice(0, lastMark + 1))) <= room) return pieces;
  return pieces.map((piece, n) => {
    if (piece.keyword !== null || n > lastMark) return piece;
    const [before, after] = [/^(?:\P{L}*[\w'-]+|.{0,3})/su, /(?:[\w'-]+\P{L}*|.{0,3})$/su];
    const text = `${n ? before.exec(piece.text)[0] : ""}…${after.exec(piece.text)[0]}`;
    return text.length < piece.text.length - 2 ? { ...piece, text } : piece;
  });
}

export const plainText = (pieces) => pieces.map(({ text }) => text).join("");

export const titleOf = (row, room = Infinity) =>
  row.title.length ? marked(abridged(row.title, room)) : h("span.hint", t("hit.untitled"));

export function direction({ engine_rank: from, rank: to }) {
  if (from === null) return "new";
  if (to === null || to > from) return "down";
  return to < from ? "up" : "same";
}

export function movement(row) {
  const { engine_rank: from, rank: to } = row;
  const kind = direction(row);
  const title = t(to === null ? "move.gone" : `move.${kind}`, { from, to });
  const steps = to === null ? "" : Math.abs(from - to);
  const text = { new: t("move.new_badge"), up: `↑${steps}`, down: `↓${steps}`, same: "–" }[kind];
  return h("span.badge.move", { class: kind, title, role: "img", "aria-label": title }, text);
}
