// The pools of nodes, once any is declared.

import { h } from "./dom.js";
import { badge, problemNote } from "./parts.js";
import { amount, listed } from "./quantities.js";
import { linkTo } from "./route.js";
import { table } from "./tables.js";

/** @typedef {import("./wire.js").PartitionItem} PartitionItem */

/** @param {PartitionItem[]} all */
export function partitionList(all) {
  return all.length > 1 && h("section.partitions.stack", {},
    h("h2", {}, "Partitions"),
    table(["Partition", "#Nodes", "Capacity", "Usage", "Lent", "Fallback"], all.map(row)));
}

/** @param {PartitionItem} partition */
function row({ name, mode, nodes, capacity, usage, lent, fallback, warnings, problem }) {
  return h("tr", { "data-key": name },
    h("td.name", {}, name, " ", mode && badge(mode, "quiet"), problem && [" ", badge("Invalid")],
      warnings.map((warning) => h("small", {}, warning)),
      problemNote(problem, mode ? "The last valid spec stays in force" : "It has no nodes")),
    h("td.number", {}, nodes > 0 ? h("a", { href: linkTo("map", { partition: name }) }, amount(nodes)) : 0),
    [capacity, usage, lent, fallback].map((amounts) => h("td", {}, listed(amounts) || "–")));
}
