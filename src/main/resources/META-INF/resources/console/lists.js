// Lists, whole or a page at a time.

import { get } from "./api.js";
import { assignColours } from "./palette.js";

const ROWS = "100";
const LARGEST_PAGE = "10000";

/** @param {string} path @returns {Promise<any[]>} */
export async function getAll(path) {
  let page = await get(path, { limit: LARGEST_PAGE });
  let items = page.items;
  while (page.continue) {
    page = await get(path, { limit: LARGEST_PAGE, continue: page.continue });
    items = items.concat(page.items);
  }
  return items;
}

/**
 * A filter that is refused gives an empty page, so that it stays on screen to be corrected.
 *
 * @param {string} path @param {import("./route.js").Query} filter
 * @returns {Promise<import("./wire.js").Page<any> & {refusal?: string}>}
 */
export function getPage(path, filter) {
  return get(path, { ...filter, limit: ROWS }).catch((failure) => {
    if (failure.status !== 400 && failure.status !== 403) throw failure;
    return { items: [], total: 0, refusal: failure.message };
  });
}

/** Also gives each its colour, leaves first. @returns {Promise<import("./wire.js").QueueItem[]>} */
export async function getQueueTree() {
  const queues = await getAll("queues");
  assignColours(queues.filter(({ leaf }) => leaf));
  assignColours(queues);
  return queues;
}

/** The queues that hold pods. */
export async function getQueues() {
  return (await getQueueTree()).filter(({ leaf }) => leaf);
}
