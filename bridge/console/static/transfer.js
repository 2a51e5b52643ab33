// Judgements to and from files. The server reads and writes the formats.

import { call } from "./api.js";
import { h } from "./dom.js";
import { fillTitles, judgementsOf } from "./judgements.js";
import { t } from "./language.js";
import { optionsFor } from "./own.js";
import { toast } from "./views/dialog.js";

const MAX_TITLES = 1000;

export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Without the server it is JSON, which imports as well. Grades must never be stuck in a tab. */
export async function exportJudgements(index) {
  const name = `judgements-${index.replace(/[^\p{L}\p{N}_.-]/gu, "_")}`;
  const rows = judgementsOf(index)
    .map(({ query, id, grade }) => ({ query, id, grade }))
    .sort(
      (a, b) => a.query.localeCompare(b.query) || b.grade - a.grade || a.id.localeCompare(b.id),
    );
  try {
    const signal = AbortSignal.timeout(5000 + rows.length);
    const { csv } = await call("judgements/export", rows, { signal, quietly: true });
    download(`${name}.csv`, csv, "text/csv");
  } catch {
    download(`${name}.json`, JSON.stringify(rows, null, 1), "application/json");
    toast(t("export.json"));
  }
}

/** `{ encoding, judgements }`, or `{ readings }` if the encoding is unclear. */
export const readFile = (file, chosen = {}) =>
  call(`judgements/import?${new URLSearchParams({ name: file.name, ...chosen })}`, file);

const sought = new Set();

/** Imported judgements come without titles, so the index is asked, once for each. */
export async function fetchTitles(judgements) {
  const key = ({ index, id }) => JSON.stringify([index, id]);
  const untitled = judgements.filter((j) => !j.title && !sought.has(key(j))).slice(0, MAX_TITLES);
  if (!untitled.length) return;
  const { index } = untitled[0];
  untitled.forEach((judgement) => sought.add(key(judgement)));
  try {
    const ids = untitled.map(({ id }) => id);
    const titles = await call(
      "titles",
      { index, ids, options: optionsFor(index) },
      { quietly: true },
    );
    fillTitles(index, new Map(Object.entries(titles)));
  } catch {
    // The rows show their ids until the next try.
  } finally {
    setTimeout(() => untitled.forEach((judgement) => sought.delete(key(judgement))), 2000);
  }
}
