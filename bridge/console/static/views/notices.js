// Messages that stay on the page: notices, errors and empty states.

import { h } from "../dom.js";
import { t, wording } from "../language.js";

/** `kind` is info, warning or error. */
export function notice(kind, title, body, ...buttons) {
  const text = h("div.text", h("strong", title), body);
  return h("div.notice", { class: kind, role: kind === "info" ? "note" : "alert" }, text, buttons);
}

const PASSING = [
  "unauthorized",
  "gateway",
  "proxy_down",
  "cluster_down",
  "cluster_slow",
  "busy",
  "cancelled",
];
const MILD = ["not_a_search", "unauthorized", "cancelled", "maybe_applied"];

/** The server's own words, except that it says what is wrong with JSON only in English. */
export function detail({ code, message }) {
  const cause = message?.toLowerCase().replaceAll(",", "comma").replaceAll(":", "colon");
  const key = `json.${cause
    ?.match(/[a-z]+/g)
    ?.slice(0, 2)
    .join("_")}`;
  return code === "bad_json" ? (wording(key) ?? t("error.bad_json")) : message;
}

export function errorNotice(error, retry = null) {
  const code = wording(`error.${error.code}`) ? error.code : "unknown";
  const advice = wording(`advice.${code}`);
  const mayPass = PASSING.includes(code) || error.mayPass;
  return notice(
    MILD.includes(code) ? "warning" : "error",
    t(`error.${code}`),
    advice ? h("p", advice) : h("p.verbatim", detail(error)),
    retry &&
      mayPass &&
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
