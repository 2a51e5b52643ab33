// Calls to the console's API, with the caller's credentials.

import { state, update } from "./state.js";
import { askForCredentials } from "./views/sign-in.js";

export class ApiError extends Error {
  constructor({ code, message = "", line = null }) {
    super(message);
    Object.assign(this, { code, line });
  }
}

/**
 * `body` is a file, or a value to send as JSON. If the cluster asks for credentials, so does this,
 * unless it is to work `quietly`.
 */
export async function call(name, body = {}, { signal, quietly } = {}) {
  for (;;) {
    const tried = state.account;
    try {
      const value = await post(name, body, signal);
      // Only an answer from the cluster shows that the credentials work.
      const isProof = value.indices || value.answer?.status < 400;
      if (tried && isProof && state.signedIn !== tried) update({ signedIn: tried });
      return value;
    } catch (error) {
      const isRefused = error.code === "gateway" && tried && state.signedIn !== tried;
      if (quietly || !(isRefused || error.code === "unauthorized")) throw error;
      // Another call may have signed in while this one was under way.
      if (state.account && state.account !== tried) continue;
      update({ account: null, signedIn: null });
      if (!(await signIn(tried))) throw error;
    }
  }
}

export async function signIn(refused = null) {
  const account = await askForCredentials(refused);
  if (account) update({ account });
  return Boolean(account);
}

async function post(name, body, signal) {
  const headers = { "X-Sensebridge-Console": "1" };
  if (state.account) headers.Authorization = state.account.authorization;
  const payload = body instanceof Blob ? body : JSON.stringify(body);
  let response, value;
  try {
    response = await fetch(`api/${name}`, { method: "POST", headers, body: payload, signal });
    value = await response.json();
  } catch (error) {
    if (signal?.aborted) throw error;
  }
  if (response?.ok && value) return value;
  if (value?.error?.code) throw new ApiError(value.error);
  throw new ApiError({ code: [401, 403].includes(response?.status) ? "gateway" : "proxy_down" });
}
