// Everything that sends a request to the cluster.

import { call } from "./api.js";
import { addToHistory } from "./history.js";
import { t } from "./language.js";
import { readLink, writeLink } from "./link.js";
import { recall, remember } from "./preferences.js";
import { asText, requestAt } from "./requests.js";
import { state, update } from "./state.js";
import { codeBlock } from "./views/code.js";
import { choose } from "./views/dialog.js";

let running = null;

/** Show what `work` comes to, unless something newer has started. `lines` places its errors. */
async function show(work, lines = null) {
  running?.abort();
  const { signal } = (running = new AbortController());
  update({ loading: true, mistake: null });
  let result = null,
    error = null;
  try {
    result = await work(signal);
  } catch (thrown) {
    error = thrown;
  }
  if (signal.aborted) return;
  const { line, message, reason } = error ?? result?.answer ?? {};
  const mistake =
    lines && line ? { line: lines[line] ?? lines.at(-1), message: reason ?? message } : null;
  update({ loading: false, result, error, mistake, defaults: result?.defaults ?? state.defaults });
}

function search(asked, signal, isNew) {
  update({ asked });
  writeLink(isNew);
  return call("search", { ...asked, options: state.options }, signal);
}

export function searchFromBox(isNew = true) {
  const { index, size } = state;
  const query = state.query.trim();
  if (!index || !query) return;
  remember("index", index);
  show((signal) => search({ index, query, size }, signal, isNew));
}

export function searchAgain() {
  if (state.asked) show((signal) => search(state.asked, signal, false));
  else writeLink();
}

export function changeOptions(options) {
  update({ options });
  searchAgain();
}

/** The request at a line of the editor. If there is none, the editor says why. */
export function readEditor(line) {
  const found = requestAt(state.editor, line);
  if (found.problem) update({ mistake: { line: found.lines[0], message: t(found.problem) } });
  return found;
}

export function sendFromEditor(line) {
  const { request, lines } = readEditor(line);
  if (!request) return;
  show(async (signal) => {
    const { options } = state;
    let result;
    try {
      result = await call("search", { request, options }, signal);
      update({ asked: { request } });
    } catch (error) {
      if (signal.aborted) throw error;
      update({ asked: null });
      if (error.code !== "not_a_search") throw error;
      result = await send(request, options, signal);
    }
    if (result && !result.wrote) addToHistory(asText(request));
    writeLink(true);
    return result;
  }, lines);
}

async function send(request, options, signal) {
  try {
    return await call("send", { request, options }, signal);
  } catch (error) {
    if (error.code !== "unconfirmed") throw error;
  }
  const body = [t("write.body"), codeBlock(asText(request))];
  if (
    !(await choose(t("write.title"), body, [
      { label: t("write.send"), kind: "danger", value: true },
    ]))
  )
    return null;
  // Not abortable: hanging up would leave it unknown whether the write was made.
  const result = await call("send", { request, options, confirmed: true });
  loadIndices();
  return { ...result, wrote: true };
}

/** Put a request into the editor, below what is there, with the caret on it. Returns its line. */
export function addToEditor(text) {
  const kept = state.editor.trimEnd();
  const found = `\n${kept}\n\n`.indexOf(`\n${text}\n\n`);
  const before = found >= 0 ? kept.slice(0, found) : kept && `${kept}\n\n`;
  update({
    editor: found >= 0 ? state.editor : `${before}${text}\n`,
    caret: before.length,
    opened: true,
  });
  return before.split("\n").length - 1;
}

/** A link reaches only the `search` call, and the server lets nothing but a search through that. */
export function openLink() {
  const { request: text, ...linked } = readLink();
  running?.abort();
  update({ ...linked, asked: null, result: null, error: null, loading: false, opened: true });
  if (!text) return searchFromBox(false);
  const { request, lines } = readEditor(addToEditor(text));
  if (!request) return;
  show(async (signal) => {
    const result = await call("search", { request, options: state.options }, signal);
    update({ asked: { request } });
    return result;
  }, lines);
}

export async function loadIndices() {
  try {
    const { indices } = await call("indices");
    const last = recall(
      "index",
      (name) => typeof name === "string" && (indices?.includes(name) ?? true),
    );
    update({ indices, index: state.index || last || indices?.[0] || "" });
  } catch (error) {
    update({ indices: null, ...(state.result || state.loading ? {} : { error }) });
  }
}

export async function retry() {
  update({ error: null });
  if (!state.indices) await loadIndices();
  searchAgain();
}
