// Small conveniences kept in the browser. Unlike judgements, they may be lost without a word.

const PREFIX = "sensebridge.preference.";

export function recall(name, isValid) {
  try {
    const value = JSON.parse(localStorage.getItem(PREFIX + name));
    return isValid(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // Storage is full or blocked. The page works without it.
  }
}
