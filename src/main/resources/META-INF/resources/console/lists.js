// Lists, whole or a page at a time.

import { get } from "./api.js";
import { assignColours } from "./palette.js";

/** @typedef {import("./wire.js").QueueItem & {depth: number}} TreeQueue */

export const ROWS = 100;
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
  return get(path, { ...filter, limit: `${ROWS}` }).catch((failure) => {
    if (failure.status !== 400 && failure.status !== 403) throw failure;
    return { items: [], total: 0, refusal: failure.message };
  });
}

/**
 * A page of a list by its number, cut afresh each time. If the list has shrunk, its last page.
 *
 * @param {string} path @param {import("./route.js").Query} filter @param {string | undefined} wanted from 1
 */
export async function getNumberedPage(path, filter, wanted) {
  /** @param {number} number */
  const read = async (number) =>
    ({ number, ...(await getPage(path, { ...filter, offset: number > 1 ? `${(number - 1) * ROWS}` : "" })) });
  const page = await read(/^[1-9]\d{0,5}$/.test(wanted ?? "") ? Number(wanted) : 1);
  return page.items.length === 0 && page.total > 0 ? read(Math.ceil(page.total / ROWS)) : page;
}

/** Each queue after its parent. It also gives them their colours. @returns {Promise<TreeQueue[]>} */
export async function getQueues() {
  const queues = /** @type {import("./wire.js").QueueItem[]} */ (await getAll("queues"));
  assignColours(queues.filter(holdsPods));
  const children = Map.groupBy(queues, ({ parent }) => parent);
  /** @type {(parent: string | undefined, depth: number) => TreeQueue[]} */
  const under = (parent, depth) =>
    (children.get(parent) ?? []).flatMap((queue) => [{ ...queue, depth }, ...under(queue.name, depth + 1)]);
  return under(undefined, 0);
}

/** @param {import("./wire.js").QueueItem} queue */
export function holdsPods({ leaf, state }) {
  return leaf && state !== "Invalid";
}

/** The names of a queue and of all under it. @param {TreeQueue[]} queues @param {string} top */
export function namesUnder(queues, top) {
  const names = new Set([top]);
  for (const { name, parent } of queues) {
    if (parent && names.has(parent)) names.add(name);
  }
  return names;
}
