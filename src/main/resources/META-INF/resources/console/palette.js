// A colour for each queue that holds pods. It depends on the queues' names and ages alone, so every
// tab shows the same, and a new queue changes no other's.

/** @typedef {import("./wire.js").QueueItem} QueueItem */

const COLOURS = 12;
const slots = /** @type {Map<string, number>} */ (new Map());

/** @param {string} queue */
export function colourOf(queue) {
  const slot = slots.get(queue);
  return slot === undefined ? "var(--other)" : `var(--queue-${slot})`;
}

/** Oldest first, each takes the colour of its name or the next that is free, if any is. @param {QueueItem[]} leaves in name order */
export function assignColours(leaves) {
  /** @param {QueueItem} queue */
  const age = ({ createdAt }) => (createdAt ? Date.parse(createdAt) : 0);
  const taken = new Set();
  slots.clear();
  for (const { name } of leaves.toSorted((a, b) => age(a) - age(b))) {
    let slot = hashOf(name) % COLOURS;
    while (taken.size < COLOURS && taken.has(slot)) slot = (slot + 1) % COLOURS;
    taken.add(slot);
    slots.set(name, slot);
  }
}

/** FNV-1a. @param {string} text */
function hashOf(text) {
  return [...text].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193), 0x811c9dc5) >>> 0;
}
