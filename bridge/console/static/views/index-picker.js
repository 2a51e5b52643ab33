// Choose an index from the cluster's list, or type a name where there is no list.

import { loadIndices } from "../actions.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { region, state, update } from "../state.js";

/** `others` gives names to offer besides the cluster's. */
export function indexPicker(onPick, others = () => []) {
  const onchange = ({ target }) => {
    update({ index: target.value.trim() });
    onPick();
  };
  // The list is fetched as the pointer or the focus nears it, and drawn again only if it differs.
  const refresh = () => loadIndices();
  const holder = h("div.index-picker", { onpointerenter: refresh, onfocusin: refresh });
  return region(holder, ["indices", "index", "opened"], () => {
    const attributes = { "aria-label": t("index"), "data-focus": "index", required: true };
    if (state.indices === null || state.indices?.length === 0) {
      // Drawing a text field again would break a composition, so it changes the state quietly.
      const oninput = ({ target }) => (state.index = target.value.trim());
      const picked = () => onPick();
      return h("input", {
        ...attributes,
        value: state.index,
        placeholder: t("index"),
        oninput,
        onchange: picked,
      });
    }
    const names = new Set(
      [...(state.indices ?? []), ...others(), state.index].filter(Boolean).sort(),
    );
    const options = [...names].map((name) =>
      h("option", { value: name, selected: name === state.index }, name),
    );
    return h(
      "select",
      { ...attributes, onchange },
      names.size ? options : h("option", { value: "" }, t("loading")),
    );
  });
}
