// A colour for each queue, which it keeps for as long as the tab is open.

const COLOURS = 12;
const slots = /** @type {Map<string, number>} */ (new Map());

/** @param {string} queue */
export function colourOf(queue) {
  const slot = slots.get(queue);
  return slot === undefined ? "var(--other)" : `var(--queue-${slot % COLOURS})`;
}

/** Queues in use go first, so that colours repeat as late as can be. @param {import("./wire.js").QueueItem[]} queues */
export function assignColours(queues) {
  for (const { name } of [...queues.filter((queue) => queue.runningPods > 0), ...queues]) {
    if (!slots.has(name)) slots.set(name, slots.size);
  }
}
