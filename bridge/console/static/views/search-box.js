// The plain search box.

import { searchFromBox } from "../actions.js";
import { h, isComposing } from "../dom.js";
import { focusHits } from "../keyboard.js";
import { t } from "../language.js";
import { SIZES } from "../link.js";
import { state, watch } from "../state.js";
import { indexPicker } from "./index-picker.js";

function onkeydown(event) {
  if (isComposing(event)) {
    // This Enter accepts the input method's candidate. It must not search as well.
    if (event.key === "Enter") event.preventDefault();
  } else if (event.key === "ArrowDown") {
    event.preventDefault();
    focusHits();
  }
}

export function searchBox() {
  const oninput = () => (state.query = input.value);
  const input = h("input", {
    id: "query",
    type: "search",
    autocomplete: "off",
    required: true,
    oninput,
    onkeydown,
  });
  const size = h("select", {
    onchange: () => {
      state.size = Number(size.value);
      searchFromBox();
    },
  });
  const submit = h("button.primary");
  watch(["opened"], () => {
    input.value = state.query;
    input.placeholder = t("search.placeholder");
    input.ariaLabel = t("search.query");
    size.ariaLabel = t("search.size");
    size.replaceChildren(
      ...SIZES.map((count) => h("option", { value: count }, t("search.top", { count }))),
    );
    size.value = state.size;
    submit.textContent = t("search.submit");
  });
  const onsubmit = (event) => {
    event.preventDefault();
    searchFromBox();
  };
  return h(
    "form.search-box",
    { role: "search", onsubmit },
    indexPicker(searchFromBox),
    input,
    size,
    submit,
  );
}
