// Many queries under the current settings: what they gain, or with no judgements, what changes.

import { openComparison } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { judgementsOf } from "../judgements.js";
import { t, wording } from "../language.js";
import { writeLink } from "../link.js";
import { optionsFor, ownOf } from "../own.js";
import { region, state, update, watch } from "../state.js";
import { choices } from "./choices.js";
import { indexPicker } from "./index-picker.js";
import { emptyState, errorNotice, notice } from "./notices.js";
import { changeBadge, signed, table } from "./table.js";

const MAX_QUERIES = 10_000;
const SHOWN = 10;
const BUSY_PAUSE_MS = 1000;

let source = "judged";
let run = null; // { asked, settings, pending, tried, measured, error, stop }

const changed = () => update({ overview: true });
const settingsOf = (index) => ({
  index,
  options: optionsFor(index),
  template: ownOf(index).template,
});

/** As in `eval`, a query with no relevant document is left out. */
function judgedQueries(index) {
  return [...Map.groupBy(judgementsOf(index), ({ query }) => query)]
    .filter(([, own]) => own.some(({ grade }) => grade > 0))
    .map(([query, own]) => ({
      query,
      grades: Object.fromEntries(own.map((j) => [j.id, j.grade])),
    }));
}

function listedQueries(text) {
  const lines = new Set(
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean),
  );
  return [...lines].map((query) => ({ query }));
}

/** What a run depends on. Once this changes, its figures are out of date. */
const basis = () =>
  JSON.stringify([settingsOf(state.index), source === "judged" && judgedQueries(state.index)]);

function start(queries) {
  const error = queries.length > MAX_QUERIES && { code: "too_many" };
  run = { asked: settingsOf(state.index), basis: basis(), queries, tried: [], error };
  if (error) changed();
  else proceed(run);
}

/** One query at a time, from where it stopped. */
async function proceed(own) {
  const { signal } = (own.stop = new AbortController());
  const patiently = async (name, body) => {
    for (;;) {
      try {
        return await call(`overview/${name}`, body, { signal });
      } catch (error) {
        if (error.code !== "busy") throw error;
        Object.assign(own, { waits: true });
        changed();
        await new Promise((go) => setTimeout(go, BUSY_PAUSE_MS));
      } finally {
        own.waits = false;
      }
    }
  };
  own.error = null;
  changed();
  try {
    for (const { query, grades } of own.queries.slice(own.tried.length)) {
      const { template, ...found } = await patiently("query", { ...own.asked, query });
      own.asked.template = template;
      own.tried.push({ query, grades, ...found });
      changed();
    }
    own.measured = own.tried[0].grades ? await patiently("measure", own.tried) : {};
  } catch (error) {
    own.error = signal.aborted ? { code: "cancelled" } : Object.assign(error, { mayPass: true });
  }
  own.stop = null;
  changed();
}

export function overview() {
  const list = h("textarea.copy", { rows: 6, oninput: changed });
  watch(["overview"], () => {
    list.hidden = source !== "list";
    list.placeholder = list.ariaLabel = t("overview.list_hint");
  });
  const keys = ["overview", "index", "view", "judgements", "options"];
  const whenShown = (draw) => () => state.view === "overview" && draw();
  const picked = () => {
    changed();
    writeLink();
  };
  return h(
    "section.overview",
    h(
      "div.toolbar",
      indexPicker(picked),
      region(
        h("div.toolbar.spacer"),
        keys,
        whenShown(() => controls(list)),
      ),
    ),
    list,
    region(h("div.report"), keys, whenShown(report)),
  );
}

function controls(list) {
  const pick = (value) => {
    run?.stop?.abort();
    [source, run] = [value, null];
    changed();
  };
  const isRunning = Boolean(run?.stop);
  const queries = isRunning
    ? run.queries
    : source === "judged"
      ? judgedQueries(state.index)
      : listedQueries(list.value);
  const onclick = () => (run?.stop ? run.stop.abort() : start(queries));
  return [
    choices("segments", "source", ["judged", "list"], source, pick),
    h("span.total", t("judgements.queries", { count: queries.length })),
    h("span.spacer"),
    h(
      "button",
      {
        class: isRunning ? "" : "primary",
        disabled: !queries.length || !state.index,
        "data-focus": "run",
        onclick,
      },
      t(isRunning ? "cancel" : "overview.run"),
    ),
  ];
}

function report() {
  if (!run) return emptyState(t(`empty.${source}`), t(`empty.${source}_body`));
  const { queries, tried, measured, error } = run;
  if (!measured) {
    const progress = { done: tried.length, count: queries.length };
    return [
      h(
        "div.card.step.progress",
        h("progress", { value: progress.done, max: progress.count }),
        h(
          "p.hint",
          { role: "status" },
          t(run.waits ? "overview.waiting" : "overview.progress", progress),
        ),
      ),
      error && errorNotice(error, () => proceed(run)),
    ];
  }
  return [
    run.basis !== basis() &&
      notice("warning", t("overview.stale"), h("p", t("overview.stale_body"))),
    measured.queries ? gains(measured, tried) : changes(tried),
    skips(tried),
  ];
}

const figure = (name, value, note) =>
  h(
    "div.card.step",
    { class: `figure-${name}` },
    h("span.hint", t(`figure.${name}`)),
    h("output", value),
    h("span.hint", note),
  );

/** Each row opens its query's comparison. */
function ranking(name, columns, rows) {
  const { index } = run.asked;
  const line = ([query, ...cells]) => [
    h("button.link", { onclick: () => openComparison(index, query) }, query),
    ...cells,
  ];
  const shown = rows.slice(0, SHOWN).map(line);
  return h(
    "section.card.step",
    { class: `ranking-${name}` },
    h("h2", t(`overview.${name}`, { count: rows.length })),
    wording(`overview.${name}_body`) && h("p.hint", t(`overview.${name}_body`)),
    rows.length ? table("", ["query", ...columns], shown) : h("p.hint", t("overview.none")),
  );
}

function gains({ engine, rescored, change, won, lost, queries }, tried) {
  const interval = ({ low, high }, show) =>
    low !== null && t("figure.interval", { low: show(low), high: show(high) });
  const [plain, withSign] = [(value) => value.toFixed(3), (value) => signed(value, 3)];
  const byGain = queries.toSorted((a, b) => b[2] - b[1] - (a[2] - a[1]));
  const moved = (rows) =>
    rows.map(([query, a, b]) => [query, plain(a), plain(b), changeBadge(b - a)]);
  const unjudged = tried
    .map(({ query, grades, engine, rescored }) => [
      query,
      ...[engine, rescored].map((ids) => ids.filter((id) => !Object.hasOwn(grades, id)).length),
    ])
    .filter(([, a, b]) => a + b > 0)
    .sort((a, b) => b[1] + b[2] - a[1] - a[2]);
  const columns = ["engine", "rescored", "change"];
  return [
    h(
      "div.figures",
      figure("engine", plain(engine.mean), interval(engine, plain)),
      figure("rescored", plain(rescored.mean), interval(rescored, plain)),
      figure("change", withSign(change.mean), interval(change, withSign)),
    ),
    h(
      "div.pair",
      ranking("won", columns, moved(byGain.slice(0, won))),
      ranking("lost", columns, moved(byGain.toReversed().slice(0, lost))),
    ),
    ranking("unjudged", ["engine", "rescored"], unjudged),
  ];
}

function changes(tried) {
  const rows = tried
    .map(({ query, engine, rescored }) => [
      query,
      rescored.filter((id) => !engine.includes(id)).length,
      rescored.filter((id, place) => id !== engine[place]).length,
    ])
    .filter(([, , moved]) => moved > 0)
    .sort((a, b) => b[1] - a[1] || b[2] - a[2]);
  const of = t("figure.of", { count: tried.length });
  return [
    h(
      "div.figures",
      figure("reordered", tried.filter(({ skipped }) => !skipped).length, of),
      figure("changed", rows.length, of),
    ),
    ranking("changed", ["new", "moved"], rows),
  ];
}

function skips(tried) {
  const why = ({ skipped, fallback }) =>
    skipped ? `skipped.${skipped}` : fallback && `fallback.${fallback}`;
  const groups = [...Map.groupBy(tried.filter(why), why)].sort((a, b) => b[1].length - a[1].length);
  const rows = groups.map(([key, own]) => [own[0].query, t(key), own.length]);
  return rows.length > 0 && ranking("skipped", ["reason", "count"], rows);
}
