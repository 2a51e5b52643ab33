// The search in the address. It sits in the fragment, which reaches no server's log.

import { ownOf } from "./own.js";
import { asText, indexOf } from "./requests.js";
import { state } from "./state.js";

export const VIEWS = ["search", "devtools", "judgements", "overview"];
export const TABS = ["compare", "explain", "response"];
export const SIZES = [10, 20, 50];

/** `isNew` gives the search its own step in the browser's history. */
export function writeLink(isNew = false) {
  const { asked, options, view, tab } = state;
  const index = asked ? (asked.index ?? indexOf(asked.request)) : state.index;
  const { fields, template } = asked ? ownOf(index) : {};
  const values = {
    view: view === (asked?.request ? "devtools" : "search") ? null : view,
    index,
    q: asked?.query,
    size: asked?.size === SIZES[0] ? null : asked?.size,
    request: asked?.request && asText(asked.request),
    ...options,
    weights: options.weights && JSON.stringify(options.weights),
    fields: fields && JSON.stringify(fields),
    template,
    tab: tab === TABS[0] ? null : tab,
  };
  const hash = `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;
  if (hash !== location.hash) history[isNew ? "pushState" : "replaceState"](null, "", hash);
}

/** Options are passed on as they come, so that the server names any that is wrong. */
export function readLink() {
  const params = new URLSearchParams(location.hash.slice(1));
  const oneOf = (name, choices) => choices.find((choice) => String(choice) === params.get(name));
  const options = {};
  for (const name of ["mode", "window", "widen", "weights"]) {
    if (params.has(name)) options[name] = asValue(params.get(name));
  }
  const request = params.get("request")?.replace(/\r\n?/g, "\n");
  return {
    request,
    view: oneOf("view", VIEWS) ?? (request ? "devtools" : "search"),
    tab: oneOf("tab", TABS) ?? TABS[0],
    index: params.get("index") ?? state.index,
    query: params.get("q") ?? "",
    size: oneOf("size", SIZES) ?? SIZES[0],
    options,
    own: {
      fields: asValue(params.get("fields")) ?? undefined,
      template: params.get("template") ?? undefined,
    },
  };
}

function asValue(text) {
  try {
    return JSON.parse(text) ?? text;
  } catch {
    return text;
  }
}
