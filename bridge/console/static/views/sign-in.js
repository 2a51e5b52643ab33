// Ask for the cluster's credentials. They stay in this page's memory and are never stored.

import { h } from "../dom.js";
import { t } from "../language.js";
import { openDialog } from "./dialog.js";
import { notice } from "./notices.js";

let asking = null;

/** Resolves to `{ user, authorization }`, or null. Calls that fail together share one dialog. */
export function askForCredentials(refused) {
  asking ??= new Promise((resolve) => ask(refused, resolve)).finally(() => (asking = null));
  return asking;
}

function ask(refused, resolve) {
  const field = (name, attributes) =>
    h("label.field", t(`sign_in.${name}`), h("input", { name, ...attributes }));
  const onsubmit = (event) => {
    event.preventDefault();
    const { user, password, token } = Object.fromEntries(new FormData(form));
    if (!user && !token) return form.elements.user.focus();
    resolve(
      token ? { authorization: token.trim() } : { user, authorization: basic(user, password) },
    );
    dialog.close();
  };
  const form = h(
    "form.sign-in",
    { onsubmit },
    refused ? notice("error", t("sign_in.refused")) : h("p.hint", t("sign_in.body")),
    field("user", {
      autocomplete: "username",
      autofocus: !refused?.user,
      value: refused?.user,
      pattern: "[^:]*",
    }),
    field("password", {
      type: "password",
      autocomplete: "current-password",
      autofocus: Boolean(refused?.user),
    }),
    h(
      "details",
      h("summary", t("sign_in.other")),
      field("token", {
        type: "password",
        autocomplete: "off",
        placeholder: "ApiKey …",
        pattern: "[ -~]*",
      }),
    ),
    h("div.actions", h("button.primary", t("sign_in"))),
  );
  const dialog = openDialog(t("sign_in.title"), form, { onclose: () => resolve(null) });
}

const basic = (user, password) =>
  `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)))}`;
