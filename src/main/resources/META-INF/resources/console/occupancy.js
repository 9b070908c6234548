// Who takes up how much of a node, and the nodes in their zones and racks.

import { amountOf } from "./quantities.js";

/** @typedef {import("./wire.js").NodeItem} NodeItem */
/** @typedef {{queue: string, amount: number}} Portion */
/**
 * @typedef {object} Occupancy of one resource
 * @property {NodeItem} node
 * @property {string} resource
 * @property {number} allocatable
 * @property {number} used
 * @property {number} other what is used outside any queue
 * @property {number} held
 * @property {Portion[]} portions the largest first
 */

const NAMES = new Intl.Collator("en", { numeric: true });

/** @param {NodeItem} node @param {string} [chosen] by default its GPUs, else its cpu @returns {Occupancy} */
export function occupancyOf(node, chosen) {
  const offered = Object.keys(node.allocatable);
  const resource = chosen || offered.find((name) => name.endsWith("gpu") && amountOf(node.allocatable, name) > 0) || "cpu";
  const portions = Object.entries(node.queues)
    .map(([queue, usage]) => ({ queue, amount: amountOf(usage, resource) }))
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount);
  const used = amountOf(node.used, resource);
  // In thousandths, the smallest unit, so that rounding leaves no sliver.
  const other = Math.round(1000 * portions.reduce((rest, { amount }) => rest - amount, used)) / 1000;
  const [allocatable, held] = [amountOf(node.allocatable, resource), amountOf(node.held, resource)];
  return { node, resource, allocatable, used, other, held, portions };
}

/** How many of the nodes each queue is on, the most first. @param {Occupancy[]} nodes */
export function nodesByQueue(nodes) {
  const counts = /** @type {Map<string, number>} */ (new Map());
  for (const { portions } of nodes) {
    for (const { queue } of portions) counts.set(queue, (counts.get(queue) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1] || NAMES.compare(a[0], b[0]));
}

/** In natural order: rack-2 goes before rack-10. @param {Occupancy[]} nodes @param {"zone" | "rack"} level */
export function byDomain(nodes, level) {
  return [...Map.groupBy(nodes, ({ node }) => node[level] ?? "")].sort(([a], [b]) => NAMES.compare(a, b));
}

/** Nodes of one host stay together. @param {Occupancy[]} nodes */
export function byName(nodes) {
  return nodes.toSorted(({ node: a }, { node: b }) => NAMES.compare(a.host, b.host) || NAMES.compare(a.name, b.name));
}
