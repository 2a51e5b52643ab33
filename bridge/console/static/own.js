// What the user has said of an index: its title and body `fields`, and the search box's `template`.

import { recall, remember } from "./preferences.js";
import { state } from "./state.js";

const inUse = new Map();

export const ownOf = (index) =>
  inUse.get(index) ?? recall(`own.${index}`, (own) => own.constructor === Object) ?? {};

/** For this tab only, as a link says. */
export const borrowOwn = (index, own) => inUse.set(index, own);

export function setOwn(index, changes) {
  borrowOwn(index, { ...ownOf(index), ...changes });
  remember(`own.${index}`, ownOf(index));
}

/** The ranking settings, with that index's fields. */
export function optionsFor(index) {
  const { fields } = ownOf(index);
  return fields ? { ...state.options, fields } : state.options;
}
