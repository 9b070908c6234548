// Everything about one node, beside the map.

import { get, isOutage } from "./api.js";
import { h } from "./dom.js";
import { nodeBar, usedOf } from "./node-cell.js";
import { occupancyOf } from "./occupancy.js";
import { badge, counterpart, detail, facts, queueName, time } from "./parts.js";
import { amountOf, listed, resourcesIn } from "./quantities.js";
import { linkTo, linkWith } from "./route.js";
import { history } from "./tree.js";

/** @param {import("./route.js").Route} route @param {string} name @param {import("./wire.js").NodeItem[]} nodes */
export async function nodeDetail(route, name, nodes) {
  const close = linkWith(route, { node: "" });
  const node = nodes.find((each) => each.name === name);
  if (!node) return detail(close, name, h("p.quiet", {}, "There is no such node."));
  const decisions = await get("decisions", { node: name, limit: "8" }).catch((failure) => (isOutage(failure) ? undefined : Promise.reject(failure)));
  const offered = resourcesIn([node.allocatable]).filter((resource) => amountOf(node.allocatable, resource) > 0);
  const queues = Object.entries(node.queues);
  return detail(close, name,
    node.nodeHold && hold(node.nodeHold),
    facts({
      State: node.schedulable ? badge("Schedulable", "good") : badge("Cordoned or not ready", "bad"),
      "Flaky until": node.flakyUntil && time(node.flakyUntil),
      Partition: nodes.some(({ partition }) => partition) && (node.partition ?? "default"),
      Zone: node.zone,
      Rack: node.rack,
      Host: node.host !== name && node.host,
      Levels: Object.entries(node.levels ?? {}).map(([level, domain]) => `${level} ${domain}`).join(", "),
      "Room held": listed(node.held),
    }),
    node.maintenance && upkeep(node.maintenance),
    offered.map((resource) => occupancyOf(node, resource)).map((occupancy) => h("div", {},
      h("div.caption", {}, h("span.name", {}, occupancy.resource), h("span.quiet", {}, usedOf(occupancy))),
      nodeBar(occupancy))),
    queues.length > 0 && h("h3", {}, "Queues"),
    queues.map(([queue, usage]) => h("div", {}, queueName(queue), h("small", {}, listed(usage)))),
    h("h3", {}, "Latest decisions"),
    decisions ? history(decisions.items, { node: name }) : h("p.quiet", {}, "They cannot be read until Berth answers."));
}

/** @param {import("./wire.js").NodeHold} nodeHold */
function hold({ cause, since, holder, pod }) {
  return h("div.hold", {},
    h("h3", {}, "This node is held"),
    h("p", {}, "For ", counterpart(holder), ", since ", time(since), ". ",
      cause === "Arrival" ? "The node joined the cluster while that waited." : "Lower-ranked pods kept taking the room that it waits for."),
    pod && h("a", { href: linkTo("why", { namespace: holder.namespace, pod }) }, "Why it waits"));
}

/** @param {import("./wire.js").Maintenance} maintenance */
function upkeep({ at, problem, pods, nextNotice, blocked }) {
  return h("div.hold", {},
    h("h3", {}, at ? "This node is due for maintenance" : "Its maintenance time is ignored"),
    at ? facts({
      "Empty by": time(at),
      "Pods to leave": String(pods),
      "Next notice": nextNotice && time(nextNotice),
      "Not gone in time": Object.entries(blocked).map(([cause, count]) => `${cause}: ${count}`).join(", "),
    }) : h("p", {}, problem));
}
