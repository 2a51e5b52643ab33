// What the page shows. A region is drawn again when one of the keys that it names is updated.

import { refill } from "./dom.js";

export const state = {
  language: "en",
  view: "search", // search, devtools or judgements
  tab: "compare", // compare, explain or response
  setup: null,
  indices: undefined, // null if the cluster will not list them
  account: null,
  index: "",
  query: "",
  size: 10,
  editor: "",
  mistake: null, // { line, message } in the editor
  options: {},
  defaults: null, // of the last index searched
  asked: null, // the search that the address describes, and that the controls run again
  loading: false,
  result: null,
  error: null,
};

const listeners = [];

/** Keys that hold no value (`judgements`, `opened`) only announce a change. */
export function update(changes) {
  Object.assign(state, changes);
  for (const [keys, listener] of listeners) if (keys.some((key) => key in changes)) listener();
}

export function watch(keys, listener) {
  listeners.push([["language", ...keys], listener]);
  listener();
}

export function region(element, keys, draw) {
  watch(keys, () => refill(element, draw()));
  return element;
}
