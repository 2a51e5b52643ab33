// The editor's text as requests, and requests as text and as curl commands.

import { splitHead, tokens } from "./syntax.js";

const ONE_VALUE_A_LINE = /\/_(bulk|msearch(\/template)?)\/*(\?|$)/;

/** The tokens of each request, with its `first` and `last` line. Stray text counts as one too. */
export function blocks(all) {
  const found = [];
  for (const token of all) {
    const isBlank = token.kind === "space" || token.kind === "comment";
    if (token.kind === "head" || (!found.length && !isBlank))
      found.push({ first: token.line, tokens: [] });
    found.at(-1)?.tokens.push(token);
    if (!isBlank) found.at(-1).last = token.line + token.text.split("\n").length - 1;
  }
  return found;
}

/** Those that a selection touches, or else the one that the caret is in or after. */
export function blocksBetween(all, first, last) {
  const touched = all.filter((block) => block.first <= last && block.last >= first);
  const nearest = all.findLast((block) => block.first <= first) ?? all[0];
  return touched.length ? touched : [nearest].filter(Boolean);
}

/**
 * Each is `{ request, lines }` or `{ problem, lines }`, where `lines[n]` is the editor's line for
 * line `n` of the body, and `lines[0]` is that of the method.
 */
export function requestsBetween(text, first, last) {
  const chosen = blocksBetween(blocks(tokens(text)), first, last);
  return chosen.length ? chosen.map(asRequest) : [{ problem: "editor.first_line", lines: [0] }];
}

function asRequest({ tokens: [head, ...rest] }) {
  const lines = [head.line];
  const [method, path] =
    head.kind === "head" ? splitHead(head.text).map((part) => part.trim()) : [];
  if (!path) return { problem: "editor.first_line", lines };
  if (/^(https?:)?\/\//i.test(path)) return { problem: "editor.no_host", lines };
  const isOpen = ({ kind, text }) =>
    kind === "triple" ? !/^"""[^]*"""$/.test(text) : /^\/\*(?![^]*\*\/$)/.test(text);
  const open = rest.find(isOpen);
  if (open) return { problem: "editor.unclosed", lines: [open.line] };
  const target = encode(path);
  const rows = bodyRows(rest, ONE_VALUE_A_LINE.test(target));
  // _bulk and _msearch want a final newline, and nothing else minds one.
  const body = rows.map(({ text }) => `${text.trimEnd()}\n`).join("");
  const request = { method: method.toUpperCase(), target, body };
  return { request, lines: [...lines, ...rows.map(({ line }) => line)] };
}

/** Plain JSON, as rows that each know their line in the editor. */
function bodyRows(all, oneValueALine) {
  const rows = [{ text: "" }];
  let depth = 0;
  for (const { kind, text, line } of all) {
    const row = rows.at(-1);
    if (kind !== "space" && kind !== "comment") row.line ??= line;
    if (text === "\n" && !(oneValueALine && depth > 0)) rows.push({ text: "" });
    else if (kind === "triple") row.text += JSON.stringify(text.slice(3, -3));
    else row.text += kind === "comment" || text === "\n" ? " " : text;
    if (kind === "other") depth += "{[".includes(text) - "}]".includes(text);
  }
  return rows.filter(({ line }) => line !== undefined);
}

/** The index in a request's path, as the server names it. */
export function indexOf({ target }) {
  const [, first] = target.split(/[/?]/);
  try {
    return first && !first.startsWith("_") ? decodeURIComponent(first) : "*";
  } catch {
    return first;
  }
}

/** Escapes that are already there stay as they are. */
function encode(path) {
  const unsafe = /%(?![0-9a-f]{2})|[^\w%/?&=;,*:+@$!'()~.-]/giu;
  return path
    .replace(/^\/?/, "/")
    .replace(unsafe, (text) => encodeURIComponent(text.toWellFormed()));
}

export function asText({ method, target, body }) {
  // Only what `encode` puts back is decoded: letters beyond ASCII, and never a space.
  const readable = target.replace(/(%[89a-f][0-9a-f])+/gi, (escapes) => {
    try {
      const text = decodeURIComponent(escapes);
      return /^\p{L}+$/u.test(text) ? text : escapes;
    } catch {
      return escapes;
    }
  });
  return `${method} ${readable.replace(/^\/(?=[^/])/, "")}\n${body}`.trimEnd();
}

// A terminal acts on control characters as they are pasted, whatever quotes they are in.
const CONTROL = /[^\P{Cc}\n\t]/gu;
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
const quoted = (text) => `'${text.replace(CONTROL, escaped).replaceAll("'", "'\\''")}'`;

export const asHeaders = (options) =>
  Object.entries(options).map(([name, value]) => {
    const text = /^\w+$/.test(value) ? value : JSON.stringify(value).replace(/[^ -~]/g, escaped);
    return `X-Sensebridge-${name[0].toUpperCase()}${name.slice(1)}: ${text}`;
  });

/** The command names the user, so that curl asks for the password. It never holds a secret. */
export function asCurl({ method, target, body }, options, account) {
  const proxy = new URL("..", location.href).href.slice(0, -1);
  const parts = [
    `curl -g --path-as-is ${method === "HEAD" ? "-I" : `-X ${method}`} ${quoted(proxy + target)}`,
  ];
  if (account)
    parts.push(account.user ? `-u ${quoted(account.user)}` : '-H "Authorization: $AUTHORIZATION"');
  parts.push(...asHeaders(options).map((header) => `-H ${quoted(header)}`));
  if (body) parts.push("-H 'Content-Type: application/json'", `--data-raw ${quoted(body)}`);
  return parts.join(" \\\n  ");
}
