// The editor's recent requests. Writes are left out, because they may hold secrets.

import { recall, remember } from "./preferences.js";

const MAX_ENTRIES = 50;
const MAX_CHARS = 4000; // history shares the browser's quota with the judgements

const isEntry = (entry) => typeof entry.text === "string" && Number.isFinite(entry.time);

export const readHistory = () => recall("history", (entries) => entries.every(isEntry)) ?? [];

export const clearHistory = () => remember("history", []);

export function addToHistory(text) {
  if (text.length > MAX_CHARS) return;
  const others = readHistory().filter((entry) => entry.text !== text);
  remember("history", [{ text, time: Date.now() }, ...others].slice(0, MAX_ENTRIES));
}
