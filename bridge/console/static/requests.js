// The editor's text as requests, and requests as text and as curl commands.

const FIRST_LINE = /^\s*(GET|HEAD|POST|PUT|PATCH|DELETE)(?:\s+(.*?))?\s*$/i;
const IGNORED = /^\s*(#|\/\/|$)/;

export const isFirstLine = (line) => FIRST_LINE.test(line);
export const isIgnored = (line) => IGNORED.test(line);

/** The lines [first, end) of the request around line `at`, all counted from 0, or null. */
export function spanAt(lines, at) {
  let first = lines.findLastIndex((line, n) => n <= at && isFirstLine(line));
  if (first < 0) first = lines.findIndex((line) => !isIgnored(line));
  if (first < 0) return null;
  let end = lines.findIndex((line, n) => n > first && isFirstLine(line));
  if (end < 0) end = lines.length;
  while (isIgnored(lines[end - 1])) end -= 1;
  return [first, end];
}

/**
 * `{ request, lines }` or `{ problem, lines }`, where `lines[n]` is the editor's line for line `n`
 * of the body, and `lines[0]` is that of the method.
 */
export function requestAt(text, at) {
  const all = text.split("\n");
  const [first, end] = spanAt(all, at) ?? [0, 1];
  const lines = [first];
  for (let n = first + 1; n < end; n += 1) if (!isIgnored(all[n])) lines.push(n);
  const [, method, path] = FIRST_LINE.exec(all[first]) ?? [];
  if (!path) return { problem: "editor.first_line", lines };
  if (/^(https?:)?\/\//i.test(path)) return { problem: "editor.no_host", lines };
  // _bulk and _msearch want a final newline, and nothing else minds one.
  const body = lines
    .slice(1)
    .map((n) => `${all[n]}\n`)
    .join("");
  return { request: { method: method.toUpperCase(), target: encode(path), body }, lines };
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

/** The command names the user, so that curl asks for the password. It never holds a secret. */
export function asCurl({ method, target, body }, options, account) {
  const proxy = new URL("..", location.href).href.slice(0, -1);
  const parts = [
    `curl -g --path-as-is ${method === "HEAD" ? "-I" : `-X ${method}`} ${quoted(proxy + target)}`,
  ];
  if (account)
    parts.push(account.user ? `-u ${quoted(account.user)}` : '-H "Authorization: $AUTHORIZATION"');
  for (const [name, value] of Object.entries(options)) {
    const text = /^\w+$/.test(value) ? value : JSON.stringify(value);
    parts.push(`-H ${quoted(`X-Sensebridge-${name[0].toUpperCase()}${name.slice(1)}: ${text}`)}`);
  }
  if (body) parts.push("-H 'Content-Type: application/json'", `--data-raw ${quoted(body)}`);
  return parts.join(" \\\n  ");
}
