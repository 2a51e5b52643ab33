// Small conveniences kept in the browser. Unlike judgements, they may be lost without a word.

const PREFIX = "sensebridge.preference.";

export function recall(name, isValid, storage = "localStorage") {
  try {
    const value = JSON.parse(window[storage].getItem(PREFIX + name));
    return isValid(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function remember(name, value, storage = "localStorage") {
  try {
    window[storage].setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // Storage is full or blocked. The page works without it.
  }
}
