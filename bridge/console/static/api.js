// Calls to the console's API, with the caller's credentials.

import { state, update } from "./state.js";
import { askForCredentials } from "./views/sign-in.js";

export class ApiError extends Error {
  constructor({ code, message = "", line = null }) {
    super(message);
    Object.assign(this, { code, line });
  }
}

/** `body` is a file, or a value to send as JSON. Asks the user to sign in if the cluster does. */
export async function call(name, body = {}, signal = undefined) {
  for (;;) {
    const tried = state.account;
    try {
      return await post(name, body, signal);
    } catch (error) {
      if (error.code !== "unauthorized") throw error;
      // Another call may have signed in while this one was under way.
      if (state.account && state.account !== tried) continue;
      update({ account: null });
      if (!(await signIn(Boolean(tried)))) throw error;
    }
  }
}

export async function signIn(wasRefused = false) {
  const account = await askForCredentials(wasRefused);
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
    throw new ApiError({ code: "proxy_down", message: response ? `HTTP ${response.status}` : "" });
  }
  if (response.ok) return value;
  throw new ApiError(
    value.error?.code ? value.error : { code: "proxy_down", message: `HTTP ${response.status}` },
  );
}
