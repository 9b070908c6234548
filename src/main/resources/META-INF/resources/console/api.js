// Reads /api/v1. Addresses are relative, so the console also works under a proxy's path.

import { queryString } from "./route.js";

/** @typedef {import("./route.js").Query} Query */
/** @typedef {{failure: ApiError, asOf?: Date}} Outage with the age of the answers that stand in */

/** Longer than the 20 seconds that Berth gives a what-if. */
const PATIENCE_MILLIS = 25_000;
const MOST_KEPT = 100;
const SELDOM_MILLIS = 30_000;

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Whether Berth could not answer, as opposed to refusing. @param {unknown} failure */
export function isOutage(failure) {
  return failure instanceof ApiError && (failure.status === 0 || failure.status === 429 || failure.status >= 500);
}

let token = "";

/** The answers since the last refresh: choosing a node must not fetch all the others again. */
let round = /** @type {{answers: Map<string, Promise<any>>, outage?: Outage}} */ ({ answers: new Map() });

/** The last answer from each address, which stands in during an outage. The oldest is first. */
const kept = /** @type {Map<string, {body: any, at: Date}>} */ (new Map());

let costly = /** @type {{address: string, body?: any, failure?: ApiError} | undefined} */ (undefined);

export function forgetAnswers() {
  round = { answers: new Map() };
}

/** Whether any question since the last refresh went unanswered. */
export function outage() {
  return round.outage;
}

/** What one caller was shown is never shown to the next. @param {string} bearer */
export function useToken(bearer) {
  token = bearer;
  kept.clear();
  forgetCostly();
}

export function hasToken() {
  return token !== "";
}

/** @param {string} path @param {Query} [query] @returns {Promise<any>} */
export function get(path, query = {}) {
  const address = addressOf(path, query);
  const answer = round.answers.get(address) ?? requestOrRecall(address, round);
  round.answers.set(address, answer);
  return answer;
}

/** For an answer that changes slowly. @param {string} path @param {Query} query @returns {Promise<any>} */
export function getSeldom(path, query) {
  const last = kept.get(addressOf(path, query));
  return last && Date.now() - last.at.getTime() < SELDOM_MILLIS ? Promise.resolve(last.body) : get(path, query);
}

/**
 * For a question that is too costly to repeat with each refresh, or to wait for. The result has
 * neither a body nor a failure until the window's `answered` event.
 *
 * @param {string} path @param {Query} query
 */
export function getCostly(path, query) {
  const address = addressOf(path, query);
  if (costly?.address !== address) {
    const asked = (costly = { address });
    request(address)
      .then((body) => Object.assign(asked, { body }), (failure) => Object.assign(asked, { failure }))
      .then(() => dispatchEvent(new Event("answered")));
  }
  return costly;
}

export function forgetCostly() {
  costly = undefined;
}

/** @param {string} path @param {Query} query */
function addressOf(path, query) {
  return `api/v1/${path}${queryString(query)}`;
}

/** @param {string} address @param {typeof round} asked */
async function requestOrRecall(address, asked) {
  const bearer = token;
  try {
    const body = await request(address);
    kept.delete(address);
    if (bearer === token) kept.set(address, { body, at: new Date() });
    if (kept.size > MOST_KEPT) kept.delete([...kept.keys()][0]);
    return body;
  } catch (failure) {
    if (!isOutage(failure)) {
      kept.delete(address);
      throw failure;
    }
    const last = kept.get(address);
    asked.outage ??= { failure: /** @type {ApiError} */ (failure) };
    if (!last) throw failure;
    if (!asked.outage.asOf || last.at < asked.outage.asOf) asked.outage.asOf = last.at;
    return last.body;
  }
}

/** @param {string} address */
async function request(address) {
  const silence = new ApiError(0, "Berth does not answer. If you reach it by a port-forward, that may have ended.");
  const response = await fetch(address, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    cache: "no-store",
    signal: AbortSignal.timeout(PATIENCE_MILLIS),
  }).catch(() => Promise.reject(silence));
  // An answer that is cut off is no answer, while one that is not JSON is somebody else's.
  const body = await response.json().catch((failure) => (failure instanceof SyntaxError ? undefined : Promise.reject(silence)));
  if (response.ok && body) return body;
  throw new ApiError(response.status, body?.error ?? `The answer was not Berth's (HTTP ${response.status}).`);
}
