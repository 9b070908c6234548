// Zones, racks and nodes, coloured by queue.

import { h } from "./dom.js";
import { getAll, getQueues, namesUnder } from "./lists.js";
import { nodeCell } from "./node-cell.js";
import { nodeDetail } from "./node-detail.js";
import { byDomain, byName, nodesByQueue, occupancyOf } from "./occupancy.js";
import { choiceFilter, empty, heading, queueFilter, queueName, swatch, textFilter } from "./parts.js";
import { amount, counted, percent, resourcesIn } from "./quantities.js";
import { linkTo, linkWith, lowerCase } from "./route.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./occupancy.js").Occupancy} Occupancy */
/** @typedef {import("./wire.js").NodeItem} NodeItem */

const MOST_TILES = 80;
const MOST_SQUARES = 1200;
const MOST_IN_LEGEND = 14;
const MOST_IN_A_ROW_OF_RACKS = 120;

/** @param {Route} route */
export async function mapPage(route) {
  const { find, rack, partition, resource, node } = route.query;
  const [all, queues] = await Promise.all([/** @type {Promise<NodeItem[]>} */ (getAll("nodes")), getQueues()]);
  const nodes = all
    .filter((each) => (!rack || each.rack === rack) && (!partition || partitionOf(each) === lowerCase(partition)))
    .filter((each) => matches(each, lowerCase(find)))
    .map((each) => occupancyOf(each, resource));
  const racks = new Set(nodes.map((each) => each.node.rack).filter(Boolean)).size;
  const partitions = [...new Set(all.map(partitionOf))].sort();
  const chosen = route.query.queue ? namesUnder(queues, lowerCase(route.query.queue)) : undefined;
  const everything = h("a", { href: linkWith(route, { rack: "", partition: "", find: "" }) }, `Show all ${counted(all.length, "node")}`);
  return [
    heading("Map",
      [counted(nodes.length, "node"), racks > 0 && ` in ${counted(racks, "rack")}`, nodes.length < all.length && [" · ", everything]],
      textFilter(route, "find", "Node, rack or zone"),
      queueFilter(route, queues),
      (partition || all.some((each) => each.partition)) && choiceFilter(route, "partition", "All partitions", partitions),
      choiceFilter(route, "resource", "GPUs, else cpu", resourcesIn(all.map((each) => each.allocatable)))),
    nodes.length > 0 && legend(route, nodes),
    h("div.split", { "data-key": "map" },
      nodes.length > 0 ? zones(route, nodes, chosen) : empty(all.length > 0 ? "No nodes match" : "The cluster has no nodes"),
      node && (await nodeDetail(route, node, all))),
  ];
}

/** @param {NodeItem} node */
function partitionOf({ partition }) {
  return partition ?? "default";
}

/** @param {NodeItem} node @param {string} text */
function matches({ name, host, rack, zone }, text) {
  return [name, host, rack, zone].some((each) => each?.toLowerCase().includes(text));
}

/** @param {Route} route @param {Occupancy[]} nodes */
function legend(route, nodes) {
  const queues = nodesByQueue(nodes);
  return h("div.legend", {},
    queues.slice(0, MOST_IN_LEGEND).map(([queue, count]) => {
      const chosen = queue === route.query.queue;
      const link = { href: linkWith(route, { queue: chosen ? "" : queue }), "aria-current": chosen && "true", "data-key": queue };
      return h("a", { ...link, title: `On ${counted(count, "node")}` }, queueName(queue), h("span.quiet", {}, amount(count)));
    }),
    queues.length > MOST_IN_LEGEND && h("span", {}, `and ${queues.length - MOST_IN_LEGEND} more`),
    nodes.some(({ other }) => other > 0) && h("span", {}, swatch("var(--other)"), "Other pods"),
    nodes.some(({ held }) => held > 0) && h("span", {}, swatch("var(--held)"), "Room held"),
    nodes.some(({ node }) => node.nodeHold) && h("span", {}, h("span.swatch.node-held"), "Node held"),
    nodes.some(({ node }) => node.maintenance) && h("span", {}, h("span.swatch.maintenance"), "Maintenance"),
    h("span", {}, swatch("var(--free)"), "Free"),
    nodes.some(({ node }) => !node.schedulable) && h("span", {}, swatch("var(--crossed), var(--free)"), "Unschedulable"));
}

/** @param {Route} route @param {Occupancy[]} nodes @param {Set<string> | undefined} chosen the only queues to colour */
function zones(route, nodes, chosen) {
  const size = nodes.length <= MOST_TILES ? "tiles" : nodes.length <= MOST_SQUARES ? "squares" : "dots";
  const domains = byDomain(nodes, "zone").map(([zone, members]) =>
    ({ zone, racks: byDomain(members, "rack").map(([name, inRack]) => ({ name, members: byName(inRack) })) }));
  // Tab enters the map at one node, and the arrow keys go on from there.
  const entry = nodes.find(({ node }) => node.name === route.query.node) ?? domains[0].racks[0].members[0];
  /** @param {Occupancy} occupancy */
  const cell = (occupancy) => nodeCell(occupancy, size, chosen, {
    href: linkWith(route, { node: occupancy.node.name }),
    tabindex: occupancy === entry ? 0 : -1,
    "aria-current": occupancy.node.name === route.query.node && "true",
  });
  return h(`div.stack.map.${size}`, {}, domains.map(({ zone, racks }) => [
    (zone || domains.length > 1) && h("h3", {}, zone ? `Zone ${zone}` : "No zone"),
    h("div.racks", { "data-key": zone }, racks.map(({ name, members }) => rack(route, name, members, members.map(cell)))),
  ]));
}

/** @param {Route} route @param {string} name @param {Occupancy[]} members @param {HTMLElement[]} cells */
function rack(route, name, members, cells) {
  const offering = members.filter(({ allocatable }) => allocatable > 0);
  const full = offering.reduce((sum, { used, allocatable }) => sum + percent(used, allocatable), 0) / offering.length;
  const queues = nodesByQueue(members).map(([queue]) => queue);
  const { queue, partition, resource } = route.query;
  const isWide = members.length > MOST_IN_A_ROW_OF_RACKS || !name;
  return h(isWide ? "div.card.rack.whole-row" : "div.card.rack", { role: "group", "aria-label": name || "No rack", "data-key": name },
    name
      ? h("a.name", { href: linkTo("map", { rack: name, queue, partition, resource }), title: name, tabindex: -1 }, h("bdi", {}, name))
      : h("span.name", {}, "No rack"),
    h("div.nodes", {}, cells),
    h("div.caption.quiet", {},
      h("span.tenants", { title: queues.join(", ") }, queues.join(", ")),
      offering.length > 0 && h("span", {}, `${Math.round(full)}%`)));
}
