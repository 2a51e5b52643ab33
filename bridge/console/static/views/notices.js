// Messages that stay on the page: notices, errors and empty states.

import { h } from "../dom.js";
import { t, wording } from "../language.js";

/** `kind` is info, warning or error. */
export function notice(kind, title, body, ...buttons) {
  const text = h("div.text", h("strong", title), body);
  return h("div.notice", { class: kind, role: kind === "info" ? "note" : "alert" }, text, buttons);
}

export function errorNotice(error, retry = null) {
  const code = wording(`error.${error.code}`) ? error.code : "unknown";
  const advice = wording(`advice.${code}`);
  const isPassing = ["unauthorized", "proxy_down", "cluster_down", "cluster_slow"].includes(code);
  return notice(
    code === "not_a_search" || code === "unauthorized" ? "warning" : "error",
    t(`error.${code}`),
    advice ? h("p", advice) : h("p.verbatim", error.message),
    retry &&
      isPassing &&
      h("button", { onclick: retry }, t(code === "unauthorized" ? "sign_in" : "retry")),
  );
}

export const emptyState = (title, body, ...more) =>
  h(
    "div.empty.card",
    h("img", { src: "static/logo.svg", alt: "" }),
    h("h2", title),
    h("p", body),
    more,
  );
