// Judgements, kept in the browser.
//
// Each has a storage entry of its own, so two tabs never overwrite each other's work. One that
// cannot be stored stays in memory and is reported. An entry that cannot be read is left alone.

import { update } from "./state.js";

const FAMILY = "sensebridge.judgement.";
const PREFIX = `${FAMILY}v1.`;
const MAX_TITLE_CHARS = 80;
const MAX_UNDOS = 200;

const unsaved = new Map();
const undos = [];
let cache = null;

const keyOf = ({ index, query, id }) => PREFIX + JSON.stringify([index, query, id]);

function storedEntries() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(FAMILY));
    return keys.map((key) => [key, localStorage.getItem(key)]);
  } catch {
    return []; // storage is blocked, which the first attempt to save reports
  }
}

function decode(key, text) {
  try {
    const [index, query, id] = JSON.parse(key.slice(PREFIX.length));
    const { grade, title } = JSON.parse(text);
    const judgement = { index, query, id, grade, title };
    const isWhole = [index, query, id, title].every((part) => typeof part === "string");
    return isWhole && Number.isFinite(grade) && keyOf(judgement) === key ? judgement : null;
  } catch {
    return null;
  }
}

function load() {
  if (cache) return cache;
  cache = { judgements: new Map(), unreadable: {} };
  for (const [key, text] of storedEntries()) {
    const judgement = decode(key, text);
    if (judgement) cache.judgements.set(key, judgement);
    else cache.unreadable[key] = text;
  }
  for (const [key, judgement] of unsaved) cache.judgements.set(key, judgement);
  return cache;
}

export const allJudgements = () => [...load().judgements.values()];
export const judgementsOf = (index) =>
  allJudgements().filter((judgement) => judgement.index === index);
export const judgementAt = (place) => load().judgements.get(keyOf(place));
export const gradeOf = (place) => judgementAt(place)?.grade;
export const canUndo = () => undos.length > 0;
export const unsavedJudgements = () => [...unsaved.values()];
export const unreadableEntries = () => load().unreadable;

/** Save each `{ index, query, id, grade, title }`, or remove it if its grade is null. */
export function saveJudgements(changes) {
  const steps = changes
    .map((change) => ({
      before: judgementAt(change) ?? { ...change, grade: null },
      after: change.grade,
    }))
    .filter(({ before, after }) => before.grade !== after);
  if (steps.length && undos.push(steps) > MAX_UNDOS) undos.shift();
  store(changes);
}

/** Take back the last save, but not what another tab has changed since. Gives how many, or null. */
export function undo() {
  const steps = undos.pop()?.filter(({ before, after }) => (gradeOf(before) ?? null) === after);
  if (steps) store(steps.map(({ before }) => before));
  return steps?.length ?? null;
}

/** `titles` maps ids to titles. */
export function fillTitles(index, titles) {
  const untitled = judgementsOf(index).filter(({ id, title }) => !title && titles.get(id));
  if (untitled.length) store(untitled.map((own) => ({ ...own, title: titles.get(own.id) })));
}

function store(changes) {
  const { judgements, unreadable } = load();
  // Removals go first, and earlier failures are tried again, because there may be room by now.
  const pending = new Map([...unsaved, ...changes.map((change) => [keyOf(change), change])]);
  const ordered = [...pending].sort(([, a], [, b]) => (b.grade === null) - (a.grade === null));
  for (const [key, change] of ordered) {
    const title = [...(change.title ?? judgements.get(key)?.title ?? "")]
      .slice(0, MAX_TITLE_CHARS)
      .join("");
    const judgement = { ...change, title };
    unsaved.delete(key);
    if (change.grade === null) judgements.delete(key);
    else judgements.set(key, judgement);
    try {
      if (change.grade === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify({ grade: change.grade, title }));
      delete unreadable[key];
    } catch {
      if (change.grade !== null) unsaved.set(key, judgement);
    }
  }
  update({ judgements: true });
}

export function discardUnreadable() {
  for (const key of Object.keys(unreadableEntries())) localStorage.removeItem(key);
  reload();
}

function reload() {
  cache = null;
  update({ judgements: true });
}

let reloading = 0;
addEventListener("storage", ({ key }) => {
  if (key !== null && !key.startsWith(FAMILY)) return;
  // An import in another tab sends one event for each judgement.
  cache = null;
  clearTimeout(reloading);
  reloading = setTimeout(reload, 30);
});
// A page that comes back from the browser's back-forward cache has missed those events.
addEventListener("pageshow", ({ persisted }) => persisted && reload());
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
