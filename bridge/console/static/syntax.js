// Kibana's console syntax, as tokens. The editor is coloured by them, and requests are built of them.

const UNTIL_END = String.raw`$(?![^])`;
const KINDS = {
  // The path runs to a comment, a body or the end of the line. Its first word may be `/*`.
  head: String.raw`^[ \t]*(?:GET|HEAD|POST|PUT|PATCH|DELETE)(?![^\s])(?:[ \t]+[^\s#]\S*(?:[ \t]+(?!#|//|/\*|\{)\S+)*)?`,
  triple: String.raw`"""[^]*?(?:"""(?!")|${UNTIL_END})`,
  comment: String.raw`(?:#|//)[^\n]*|/\*[^]*?(?:\*/|${UNTIL_END})`,
  key: String.raw`"(?:[^"\\\n]|\\.)*"(?=[ \t]*:)`,
  string: String.raw`"(?:[^"\\\n]|\\.)*"?`,
  literal: String.raw`-?\d[\d.eE+-]*|\b(?:true|false|null)\b`,
  space: String.raw`\n|[^\S\n]+`,
  other: String.raw`\w+|[^]`,
};
const TOKEN = new RegExp(
  Object.entries(KINDS)
    .map(([kind, pattern]) => `(?<${kind}>${pattern})`)
    .join("|"),
  "gimu",
);

/** Each is `{ kind, text, line }`, where lines count from 0. Joined, they give the text back. */
export function tokens(source) {
  let line = 0;
  return Array.from(source.matchAll(TOKEN), ({ 0: text, groups }) => {
    const token = { kind: Object.keys(KINDS).find((kind) => groups[kind]), text, line };
    line += text.split("\n").length - 1;
    return token;
  });
}

/** A head's method, and what follows it. */
export const splitHead = (text) => /^(\s*\w+)([^]*)$/.exec(text).slice(1);
