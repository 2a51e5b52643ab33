// Send the editor's requests: a lone search to be compared, and anything else as it is.

import { loadIndices, search, show } from "./actions.js";
import { ApiError, call } from "./api.js";
import { addToHistory } from "./history.js";
import { t } from "./language.js";
import { writeLink } from "./link.js";
import { optionsFor } from "./own.js";
import { asText, indexOf, requestsBetween } from "./requests.js";
import { state, update } from "./state.js";
import { codeBlock } from "./views/code.js";
import { choose } from "./views/dialog.js";
import { detail } from "./views/notices.js";

/** The requests on those lines of the editor. If one cannot be read there are none, and it says why. */
export function readEditor(first, last = first) {
  const found = requestsBetween(state.editor, first, last);
  const faulty = found.find(({ problem }) => problem);
  if (faulty) update({ mistake: { line: faulty.lines[0], message: t(faulty.problem) } });
  return faulty ? [] : found;
}

/** Mark the line that an error, or the cluster's answer, blames. */
async function placing(lines, signal, promise) {
  const mark = (line, message) => {
    if (line && !signal.aborted)
      update({ mistake: { line: lines[line] ?? lines.at(-1), message } });
  };
  try {
    const result = await promise;
    mark(result?.answer.line, result?.answer.reason);
    return result;
  } catch (error) {
    mark(error.line, detail(error));
    throw error;
  }
}

async function compare({ request, lines }, signal, isNew) {
  const result = await placing(lines, signal, search({ request }, signal));
  update({ asked: { request } });
  writeLink(isNew);
  return result;
}

export function sendFromEditor(first, last) {
  const found = readEditor(first, last);
  if (found.length) sendAll(found);
}

function sendAll(found) {
  show(async (signal) => {
    update({ asked: null });
    try {
      if (found.length > 1) return await inTurn(found, signal);
      const result = await compare(found[0], signal, true);
      addToHistory(asText(found[0].request));
      return result;
    } catch (error) {
      if (error.code !== "not_a_search") throw error;
      return inTurn(found, signal);
    }
  });
}

/** It stops at the first that fails, and trying again starts from there. */
async function inTurn(found, signal) {
  const responses = [];
  let confirmed = false;
  writeLink(true);
  for (const [at, { request, lines }] of found.entries()) {
    const rest = found.slice(at);
    update({ again: () => sendAll(rest) });
    const ending = { responses, unsent: rest.length - 1 };
    try {
      let response = await placing(lines, signal, read(request, signal));
      confirmed ||= !response && (await confirm(rest));
      if (!response && !confirmed) return at ? { responses, unsent: rest.length } : null;
      response ??= await placing(lines, signal, write(request, signal));
      responses.push(response);
      if (response.answer.status >= 400) return ending;
    } catch (error) {
      throw signal.aborted ? error : Object.assign(error, ending);
    }
  }
  return { responses, unsent: 0 };
}

const asked = (request) => ({ request, options: optionsFor(indexOf(request)) });

/** Null for a request that may write, which the server holds back until it is confirmed. */
async function read(request, signal) {
  try {
    const response = await call("send", asked(request), { signal });
    addToHistory(asText(request));
    return response;
  } catch (error) {
    if (error.code === "unconfirmed") return null;
    throw error;
  }
}

function confirm(found) {
  const count = found.length;
  const text = found.map(({ request }) => asText(request)).join("\n\n");
  return choose(
    t("write.title", { count }),
    [t("write.body", { count }), codeBlock(text)],
    [{ label: t("write.send", { count }), kind: "danger", value: true }],
  );
}

async function write(request, signal) {
  signal.throwIfAborted();
  signal.isWriting = true;
  try {
    // It gets no signal, since hanging up could stop it half way.
    return await call("send", { ...asked(request), confirmed: true });
  } catch (error) {
    throw error.code === "proxy_down" ? new ApiError({ code: "maybe_applied" }) : error;
  } finally {
    signal.isWriting = false;
    loadIndices();
  }
}

/** Put a request into the editor, below what is there, with the caret on it. Returns its line. */
export function addToEditor(text) {
  const kept = state.editor.trimEnd();
  const found = `\n${kept}\n\n`.indexOf(`\n${text}\n\n`);
  const before = found >= 0 ? kept.slice(0, found) : kept && `${kept}\n\n`;
  update({ editor: found >= 0 ? state.editor : `${before}${text}\n`, caret: before.length });
  return before.split("\n").length - 1;
}

/** A link reaches only the `search` call, and the server lets nothing but a search through that. */
export function openRequest(text) {
  // After a reload the editor has it already, perhaps with comments and another layout.
  const isLinked = ({ request }) => request && asText(request) === text;
  const held = requestsBetween(state.editor, 0, Infinity).find(isLinked);
  const [found] = held ? [held] : readEditor(addToEditor(text));
  if (found) show((signal) => compare(found, signal, false));
}
