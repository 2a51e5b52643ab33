// Dialogs, and the short messages that confirm an action.

import { h } from "../dom.js";
import { t } from "../language.js";
import { errorNotice } from "./notices.js";

/** Modal until it closes, and then removed. */
export function openDialog(title, body, { wide = false, onclose = () => {} } = {}) {
  const close = h(
    "button.quiet.close",
    { "aria-label": t("close"), onclick: () => dialog.close() },
    "×",
  );
  const dialog = h(
    "dialog",
    { class: wide ? "wide" : "", "aria-label": title },
    h("h2", title),
    body,
    close,
  );
  dialog.addEventListener("close", () => {
    dialog.remove();
    onclose();
  });
  document.body.append(dialog);
  dialog.showModal();
  dialog.scrollTop = 0; // the focus may have scrolled the heading away
  return dialog;
}

/** Resolves to the chosen `value`, or null. The focus starts on Cancel, so Enter does no harm. */
export function choose(title, body, choices) {
  return new Promise((resolve) => {
    const button = ({ label, kind, value = null }) => {
      const onclick = () => {
        resolve(value);
        dialog.close();
      };
      return h("button", { class: kind, autofocus: value === null, onclick }, label);
    };
    const buttons = h("div.actions", [{ label: t("cancel") }, ...choices].map(button));
    const dialog = openDialog(title, [h("div.prose", body), buttons], {
      onclose: () => resolve(null),
    });
  });
}

export const showError = (title, error) => openDialog(title, errorNotice(error));

// It is in the page from the start, because screen readers miss a live region that is just added.
const toasts = document.body.appendChild(h("div.toasts", { role: "status" }));

export function toast(message, button = null) {
  const element = h("div.toast", message, button);
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), button ? 12_000 : 5000);
}

/** Browsers have no clipboard on plain HTTP away from localhost, so the text is shown there. */
export async function copy(text, message) {
  try {
    await navigator.clipboard.writeText(text);
    toast(message);
  } catch {
    const area = h(
      "textarea.copy",
      { readonly: true, rows: 12, "aria-label": t("copy.manual") },
      text,
    );
    openDialog(t("copy.manual"), area, { wide: true });
    area.select();
  }
}
