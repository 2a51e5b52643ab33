// Requests and JSON in colour.

import { h } from "../dom.js";
import { isFirstLine, isIgnored } from "../requests.js";

const TOKEN = /("(?:[^"\\]|\\.)*")(\s*:)?|-?\d[\d.eE+-]*|\b(?:true|false|null)\b/g;
const MAX_COLOURED_CHARS = 100_000; // beyond this, the elements take longer than the search

export function coloured(line) {
  if (isFirstLine(line)) {
    const [method] = /^\s*\w+/.exec(line);
    return [h("span.method", method), h("span.path", line.slice(method.length))];
  }
  if (isIgnored(line)) return [h("span.comment", line)];
  const parts = [];
  let done = 0;
  for (const { 0: token, 1: string, 2: colon, index } of line.matchAll(TOKEN)) {
    const kind = colon ? "key" : string ? "string" : "literal";
    parts.push(line.slice(done, index), h("span", { class: kind }, string ?? token));
    done = index + (string ?? token).length;
  }
  return [...parts, line.slice(done)];
}

export function codeBlock(text) {
  const parts =
    text.length > MAX_COLOURED_CHARS
      ? text
      : text.split("\n").map((line) => [coloured(line), "\n"]);
  return h("pre.code", { tabindex: 0 }, parts);
}
