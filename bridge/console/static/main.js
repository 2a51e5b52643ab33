// Puts the page together and opens the link in the address.

import { loadIndices, openLink } from "./actions.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { listenForKeys } from "./keyboard.js";
import { loadLanguages } from "./language.js";
import { openRequest } from "./sending.js";
import { region, state, update, watch } from "./state.js";
import { editor } from "./views/editor.js";
import { header } from "./views/header.js";
import { judgementList } from "./views/judgement-list.js";
import { errorNotice } from "./views/notices.js";
import { overview } from "./views/overview.js";
import { results } from "./views/results.js";
import { searchBox } from "./views/search-box.js";
import { storageWarnings } from "./views/storage-warnings.js";
import { tuning } from "./views/tuning.js";

function page() {
  const views = { search: searchBox, devtools: editor, judgements: judgementList };
  const [one, many] = [results(), overview()];
  const workbench = h("div.workbench", one, many, tuning());
  watch(["view"], () => {
    workbench.hidden = state.view === "judgements";
    one.hidden = state.view === "overview";
    if (one.hidden) one.after(many);
    else many.remove();
  });
  return [
    header(),
    h(
      "main",
      region(h("div.warnings"), ["judgements"], storageWarnings),
      Object.entries(views).map(([name, view]) => {
        const holder = h("div");
        const element = view();
        watch(["view"], () => {
          holder.hidden = state.view !== name;
          if (holder.hidden) element.remove();
          else if (!element.parentNode) holder.append(element);
        });
        return holder;
      }),
      workbench,
    ),
  ];
}

await loadLanguages();
try {
  const setup = await call("setup");
  update({ setup, defaults: setup.defaults });
} catch (error) {
  document.body.append(
    h(
      "main",
      errorNotice(error, () => location.reload()),
    ),
  );
}
if (state.setup) {
  document.body.append(...page());
  listenForKeys();
  addEventListener("hashchange", () => openLink(openRequest));
  addEventListener("focus", () => loadIndices());
  openLink(openRequest);
  loadIndices(true);
  document.querySelector("#query, #editor")?.focus();
}
