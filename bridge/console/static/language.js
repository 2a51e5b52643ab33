// The page's wording, in English and Chinese.

import { recall, remember } from "./preferences.js";
import { state, update } from "./state.js";

const catalogues = {};

export async function loadLanguages() {
  await Promise.all(
    ["en", "zh"].map(async (language) => {
      const response = await fetch(new URL(`locales/${language}.json`, import.meta.url));
      catalogues[language] = await response.json();
    }),
  );
  const usual = navigator.language.startsWith("zh") ? "zh" : "en";
  show(recall("language", (value) => Object.hasOwn(catalogues, value)) ?? usual);
}

export function switchLanguage() {
  show(state.language === "zh" ? "en" : "zh");
  remember("language", state.language);
}

function show(language) {
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  update({ language });
}

/** The wording for `key`, or undefined. "one|many" is chosen by `values.count`. */
export function wording(key, values = {}) {
  const forms = catalogues[state.language][key]?.split("|");
  return forms?.at(values.count === 1 ? 0 : -1).replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? value.toLocaleString("en") : value;
  });
}

export const t = (key, values) => wording(key, values) ?? key;
