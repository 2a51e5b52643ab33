// What a request came to: its summary, notices, and the compare, explain and response tabs.

import { cancel, retry } from "../actions.js";
import { signIn } from "../api.js";
import { h } from "../dom.js";
import { focusHits } from "../keyboard.js";
import { t, wording } from "../language.js";
import { TABS, writeLink } from "../link.js";
import { asCurl, asHeaders } from "../requests.js";
import { region, state, update, watch } from "../state.js";
import { choices } from "./choices.js";
import { codeBlock } from "./code.js";
import { compare } from "./compare.js";
import { copy } from "./dialog.js";
import { explain } from "./explain.js";
import { forgetButton, indexSetup } from "./index-setup.js";
import { emptyState, errorNotice, notice } from "./notices.js";
import { timings } from "./timings.js";

const PASSING_STATUSES = [429, 502, 503, 504];

export function results() {
  let [drawn, wasGrading] = [null, false];
  const before = () => {
    wasGrading = Boolean(document.activeElement?.closest(".hit"));
    return draw();
  };
  // Whoever was grading goes on at the top of a new result.
  const after = () => {
    if (wasGrading && drawn !== state.result) focusHits();
    drawn = state.result;
  };
  const keys = ["result", "error", "tab", "judgements", "indices"];
  const shown = region(h("div.shown"), keys, before, after);
  const waiting = region(
    h("div.waiting"),
    ["loading"],
    () =>
      state.loading &&
      notice("info", t("waiting"), null, h("button", { onclick: cancel }, t("cancel"))),
  );
  const section = h("section.results", waiting, shown);
  watch(["loading"], () => (section.ariaBusy = state.loading));
  return section;
}

function draw() {
  const { result, error, asked } = state;
  const forget = asked?.index && forgetButton(asked.index);
  if (error)
    return [
      errorNotice(error, retry),
      error.code === "gateway" && signInButton(),
      forget,
      batch(error),
    ];
  if (!result) {
    const name = state.indices?.length === 0 ? "no_indices" : "start";
    return emptyState(t(`empty.${name}`), t(`empty.${name}_body`));
  }
  if (result.responses) return [refusal(result.responses.at(-1)), batch(result)];
  if (!result.rescored) return [refusal(result), forget, response(result)];
  const tabs = { compare, explain, response };
  return [
    h(
      "div.toolbar.result-bar",
      choices("segments", "tab", TABS, state.tab, showTab),
      h("span.total", { role: "status" }, total(result)),
      h("span.spacer"),
      h(
        "button.quiet",
        { onclick: () => copy(location.href, t("copy.link_done")) },
        t("copy.link"),
      ),
      h("button.quiet", { onclick: () => copyCurl(result) }, t("copy.curl")),
    ),
    indexSetup(result, Boolean(asked?.index)),
    notices(result),
    tabs[state.tab](result),
    timings(result.seconds),
  ];
}

function showTab(tab) {
  update({ tab });
  writeLink();
}

const copyCurl = ({ request, options }) =>
  copy(asCurl(request, options, state.account), t("copy.curl_done"));

function total({ total: found }) {
  const count = found?.value ?? found;
  return (
    typeof count === "number" && t(found.relation === "gte" ? "total.at_least" : "total", { count })
  );
}

function notices({ skipped, fallback, shadow, widened }) {
  const why = () => h("p", wording(`skipped.${skipped}`), " ", h("code", skipped));
  return [
    skipped && skipped !== "no_hits" && notice("warning", t("skipped"), why()),
    fallback && notice("warning", t("fallback"), h("p", t(`fallback.${fallback}`))),
    shadow && !skipped && notice("info", t("shadow"), h("p", t("shadow.body"))),
    widened && notice("info", t("widened"), h("p", t("widened.body"))),
  ];
}

// A cluster that allows anonymous access never asks for a password. It only forbids.
const signInButton = () =>
  h("p", h("button", { onclick: async () => (await signIn()) && retry() }, t("sign_in")));

function refusal({ answer: { status, reason }, wrote }) {
  // A gateway's timeout says nothing of what the cluster did.
  const isInDoubt = wrote && [502, 504].includes(status);
  const mayPass = PASSING_STATUSES.includes(status) && !isInDoubt;
  return [
    isInDoubt && errorNotice({ code: "maybe_applied" }),
    status >= 400 &&
      notice(
        "error",
        t("refused", { status }),
        reason && h("p.verbatim", reason),
        status === 403 && signInButton(),
        mayPass && h("button", { onclick: retry }, t("retry")),
      ),
  ];
}

const batch = ({ responses = [], unsent }) => [
  unsent > 0 && notice("warning", t("editor.unsent", { count: unsent })),
  responses.map(response),
];

function response({ answer, request, seconds, options = {}, rescored }) {
  const headers = asHeaders(options);
  return h(
    "div.card.response",
    h(
      "div.toolbar",
      h("span.badge", { class: answer.status < 400 ? "up" : "down" }, answer.status),
      h("code.target", `${request.method} ${request.target}`),
      h("span.spacer"),
      seconds && !rescored && h("span.hint", `${(seconds.fetch * 1000).toFixed(1)} ms`),
      answer.truncated && h("span.hint", t("response.truncated")),
    ),
    headers.length > 0 &&
      h(
        "div.toolbar.headers",
        h("span.hint", t("response.headers")),
        headers.map((text) => h("code", text)),
      ),
    answer.text && codeBlock(answer.text),
  );
}
