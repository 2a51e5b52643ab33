// Everything that changes which result is on show.

import { ApiError, call } from "./api.js";
import { addToHistory } from "./history.js";
import { readLink, writeLink } from "./link.js";
import { borrowOwn, optionsFor, ownOf } from "./own.js";
import { recall, remember } from "./preferences.js";
import { asText, indexOf } from "./requests.js";
import { state, update } from "./state.js";

const NOTHING = { asked: null, result: null, error: null, again: null, mistake: null };

let running = null;
let settling = Promise.resolve();

/** Show what `work` comes to, unless something newer has started. It may change `state.again`. */
export function show(work) {
  running?.abort();
  const { signal } = (running = new AbortController());
  update({ loading: true, mistake: null, again: () => show(work) });
  const end = (result, error) => {
    if (!signal.aborted)
      update({ loading: false, result, error, defaults: result?.defaults ?? state.defaults });
  };
  settling = work(signal).then(
    (result) => end(result, null),
    (error) => end(null, error),
  );
}

/** Resolves once no request is under way. */
export async function settled() {
  while (state.loading) await Promise.race([settling, new Promise((go) => setTimeout(go, 100))]);
}

export function cancel() {
  running?.abort();
  const code = running?.signal.isWriting ? "maybe_applied" : "cancelled";
  update({ loading: false, result: null, error: new ApiError({ code }) });
}

function clear(changes = {}) {
  running?.abort();
  update({ ...NOTHING, loading: false, ...changes });
}

/** `asked` is `{ index, query, size }` or `{ request }`. */
export async function search(asked, signal) {
  const index = asked.index ?? indexOf(asked.request);
  const { template } = ownOf(index);
  return call("search", { ...asked, template, options: optionsFor(index) }, { signal });
}

export function searchFromBox(isNew = true) {
  const { index, size } = state;
  const query = state.query.trim();
  if (!index || !query) return clear();
  remember("index", index);
  update({ asked: { index, query, size } });
  writeLink(isNew);
  show(async (signal) => {
    const result = await search({ index, query, size }, signal);
    if (isNew) addToHistory(asText(result.request));
    return result;
  });
}

export function searchAgain() {
  const { asked } = state;
  writeLink();
  if (asked) show((signal) => search(asked, signal));
}

export function changeOptions(options) {
  update({ options });
  searchAgain();
}

// Search and Dev Tools each keep their own result. The other views leave it as it is.
const aside = {};
let owner = "search";

export const lastBoxSearch = () => (owner === "search" ? state : aside.search)?.result?.request;

export function showView(view) {
  const isWorkbench = view === "search" || view === "devtools";
  if (isWorkbench && view !== owner) {
    const { asked, result, error, again, loading } = state;
    const isWriting = loading && running.signal.isWriting;
    aside[owner] = isWriting
      ? { error: new ApiError({ code: "maybe_applied" }) }
      : { asked, again, ...(loading ? {} : { result, error }) };
    owner = view;
    clear({ ...aside[view], view });
    searchAgain(); // the settings may have changed meanwhile
  }
  // Each view opens on the index of the hits, which the editor or another picker may have left.
  const isFromWorkbench = state.view === owner;
  const searched = isWorkbench ? state.asked?.index : isFromWorkbench && state.result?.index;
  update({ view, index: searched || state.index });
  writeLink();
  loadIndices();
}

export function openComparison(index, query) {
  owner = "search";
  update({ view: "search", tab: "compare", index, query, opened: true });
  searchFromBox();
}

/** `openRequest` takes the text of a link's request. */
export function openLink(openRequest) {
  const { request, own, ...linked } = readLink();
  owner = request || linked.view === "devtools" ? "devtools" : "search";
  if (request || linked.query) borrowOwn(linked.index, own);
  clear({ ...linked, opened: true });
  if (request) openRequest(request);
  else if (owner === "search") searchFromBox(false);
}

/** Only the first load may ask the user to sign in, or report a fault. */
export async function loadIndices(isFirst = false) {
  try {
    const { indices } = await call("indices", {}, { quietly: !isFirst });
    if (String(indices) === String(state.indices) && state.indices !== undefined) return;
    const isListed = (name) => typeof name === "string" && (indices?.includes(name) ?? true);
    update({ indices, index: state.index || recall("index", isListed) || indices?.[0] || "" });
  } catch (error) {
    if (isFirst) update({ indices: null, ...(state.result || state.loading ? {} : { error }) });
  }
}

export async function retry() {
  update({ error: null });
  if (!state.indices) await loadIndices(true);
  state.again?.();
}
