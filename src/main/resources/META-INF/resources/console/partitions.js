// The pools of nodes, once any is declared.

import { h } from "./dom.js";
import { badge, table } from "./parts.js";
import { amount, listed } from "./quantities.js";

/** @typedef {import("./wire.js").PartitionItem} PartitionItem */

/** @param {PartitionItem[]} all */
export function partitionList(all) {
  return all.length > 1 && h("section.partitions.stack", {},
    h("h2", {}, "Partitions"),
    table(["Partition", "#Nodes", "Capacity", "Usage", "Lent"], all.map(row)));
}

/** @param {PartitionItem} partition */
function row({ name, mode, nodes, capacity, usage, lent, warnings }) {
  return h("tr", { "data-key": name },
    h("td", {}, name, " ", mode && badge(mode, "quiet"), warnings.map((warning) => h("small", {}, warning))),
    h("td.number", {}, amount(nodes)),
    [capacity, usage, lent].map((amounts) => h("td", {}, listed(amounts) || "–")));
}
