// Reads /api/v1. Addresses are relative, so the console also works under a proxy's path.

import { queryString } from "./route.js";

const PATIENCE_MILLIS = 20_000;

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let token = "";

/** Answers since the last refresh: choosing a node must not fetch all the others again. */
const answers = /** @type {Map<string, Promise<any>>} */ (new Map());

export function forgetAnswers() {
  answers.clear();
}

/** @param {string} bearer */
export function useToken(bearer) {
  token = bearer;
}

export function hasToken() {
  return token !== "";
}

/** @param {string} path @param {import("./route.js").Query} [query] @returns {Promise<any>} */
export function get(path, query = {}) {
  const address = `api/v1/${path}${queryString(query)}`;
  const answer = answers.get(address) ?? request(address);
  answers.set(address, answer);
  return answer;
}

/** @param {string} address */
async function request(address) {
  const response = await fetch(address, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    cache: "no-store",
    signal: AbortSignal.timeout(PATIENCE_MILLIS),
  }).catch(() => {
    throw new ApiError(0, "Berth does not answer. If you reach it by a port-forward, that may have ended.");
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && body) return body;
  throw new ApiError(response.status, body?.error ?? `The answer was not Berth's (HTTP ${response.status}).`);
}
