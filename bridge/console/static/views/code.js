// Requests and JSON in colour.

import { h } from "../dom.js";
import { splitHead, tokens } from "../syntax.js";

const MAX_COLOURED_CHARS = 100_000; // beyond this, the elements take longer than the search
const STYLES = {
  triple: "string",
  string: "string",
  key: "key",
  literal: "literal",
  comment: "comment",
};

/** The parts of each line. */
export function coloured(all) {
  const lines = [[]];
  for (const { kind, text } of all) {
    if (kind === "head") {
      const [method, path] = splitHead(text);
      lines.at(-1).push(h("span.method", method), h("span.path", path));
      continue;
    }
    for (const [n, part] of text.split("\n").entries()) {
      if (n) lines.push([]);
      lines.at(-1).push(STYLES[kind] ? h("span", { class: STYLES[kind] }, part) : part);
    }
  }
  return lines;
}

export function codeBlock(text) {
  const isLong = text.length > MAX_COLOURED_CHARS;
  const parts = isLong ? text : coloured(tokens(text)).map((line) => [line, "\n"]);
  return h("pre.code", { tabindex: 0 }, parts);
}
