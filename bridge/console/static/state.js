// What the page shows. A region is drawn again when one of the keys that it names is updated.

import { refill } from "./dom.js";

export const state = {
  language: "en",
  view: "search", // search, devtools, judgements or overview
  tab: "compare", // compare, explain or response
  setup: null,
  indices: undefined, // null if the cluster will not list them
  account: null, // the credentials in use
  signedIn: null, // the same, once the cluster has taken them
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
  again: null, // sends the last request once more
};

const listeners = [];

/** Keys that hold no value (`judgements`, `opened`, `overview`) only announce a change. */
export function update(changes) {
  Object.assign(state, changes);
  for (const [keys, listener] of listeners) if (keys.some((key) => key in changes)) listener();
}

export const listen = (keys, listener) => listeners.push([keys, listener]);

export function watch(keys, listener) {
  listen(["language", ...keys], listener);
  listener();
}

// Pressing a button can end an edit elsewhere, and so change the state. If the button were drawn
// again before it is released, the click would be lost.
let held = null;
const release = () => {
  const waiting = held ?? [];
  held = null;
  waiting.forEach((redraw) => redraw());
};
const hold = ({ button, target }) => {
  if (button === 0 && target.closest?.("button, summary")) held ??= new Set();
};
addEventListener("mousedown", hold, true);
addEventListener("click", release, true);
for (const type of ["mouseup", "blur"]) addEventListener(type, () => setTimeout(release));

export function region(element, keys, draw, after = () => {}) {
  const redraw = () => {
    refill(element, draw());
    after();
  };
  watch(keys, () => (held ? held.add(redraw) : redraw()));
  return element;
}
