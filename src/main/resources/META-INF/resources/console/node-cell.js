// One node on the map: filled as far as it is used, in its queues' colours.

import { h } from "./dom.js";
import { colourOf } from "./palette.js";
import { amount, percent } from "./quantities.js";

/** @typedef {import("./occupancy.js").Occupancy} Occupancy */
/** @typedef {"tiles" | "squares" | "dots"} Size */
/** @typedef {Set<string> | undefined} Chosen the only queues to colour */

/** Those in colour come first. @param {Occupancy} occupancy @param {Chosen} [chosen] */
function segments({ portions, other, held }, chosen) {
  const used = [
    ...portions.map(({ queue, amount: value }) => ({ name: queue, value, fill: colourOf(queue), muted: chosen?.has(queue) === false })),
    { name: "other pods", value: other, fill: "var(--other)", muted: Boolean(chosen) },
  ];
  return [
    ...used.filter(({ muted }) => !muted),
    ...used.filter(({ muted }) => muted).map((segment) => ({ ...segment, fill: "var(--muted)" })),
    { name: "held", value: held, fill: "var(--held)", muted: true },
  ].filter(({ value }) => value > 0);
}

/** @param {Occupancy} occupancy @param {Chosen} [chosen] */
export function nodeBar(occupancy, chosen) {
  return h("div.bar.labelled", {}, segments(occupancy, chosen).map(({ name, value, fill, muted }) =>
    h(muted ? "span.muted" : "span", { style: `width: ${percent(value, occupancy.allocatable)}%; background: ${fill}` },
      fill !== "var(--held)" && name)));
}

/** Its partition, whom it is held for, and its maintenance. @param {import("./wire.js").NodeItem} node */
function remarks({ partition, nodeHold, maintenance }) {
  const { namespace, name } = nodeHold?.holder ?? {};
  return [
    partition && `partition ${partition}`,
    nodeHold && `held for ${namespace ? `${namespace}/${name}` : `queue ${nodeHold.holder.queue}`}`,
    maintenance && (maintenance.at ? `maintenance at ${maintenance.at}` : "invalid maintenance time"),
  ].filter((remark) => typeof remark === "string");
}

/** @param {Occupancy} occupancy */
export function usedOf({ used, allocatable, resource }) {
  return `${amount(used, resource)} of ${amount(allocatable, resource)}`;
}

/** @param {Occupancy} occupancy */
function describe(occupancy) {
  const { node, resource } = occupancy;
  return [
    node.name + (node.schedulable ? "" : " (unschedulable)"),
    ...remarks(node),
    occupancy.allocatable > 0 ? `${usedOf(occupancy)} ${resource} used` : `offers no ${resource}`,
    ...segments(occupancy).map(({ name, value }) => `${name}: ${amount(value, resource)}`),
  ].join("\n");
}

/** One background, since thousands of nodes cannot afford elements inside them. @param {Occupancy} occupancy @param {Chosen} chosen */
function layers(occupancy, chosen) {
  let level = 0;
  const stops = segments({ ...occupancy, held: 0 }, chosen).map(({ value, fill }) => {
    level += percent(value, occupancy.allocatable);
    return `${fill} 0 ${level.toFixed(1)}%`;
  });
  return stops.length > 0 && `--fill: linear-gradient(to top, ${stops.join(", ")}, transparent 0)`;
}

/**
 * @param {Occupancy} occupancy @param {Size} size @param {Chosen} chosen
 * @param {import("./dom.js").Attributes} link
 */
export function nodeCell(occupancy, size, chosen, link) {
  const { node, portions } = occupancy;
  const coloured = size === "squares" ? segments(occupancy, chosen).reduce((sum, { value, muted }) => sum + (muted ? 0 : value), 0) : 0;
  const attributes = {
    ...link,
    "aria-label": describe(occupancy),
    "data-key": node.name,
    "data-stop": true,
    "data-unschedulable": !node.schedulable,
    "data-lacking": occupancy.allocatable === 0,
    "data-half-full": coloured > 0 && 2 * coloured >= occupancy.allocatable,
    "data-held": occupancy.held > 0,
    "data-node-held": Boolean(node.nodeHold),
    "data-maintenance": Boolean(node.maintenance),
  };
  if (size === "tiles") {
    return h("a.node", attributes,
      h("div.caption", {}, h("span.name", {}, h("bdi", {}, node.name)), h("span.quiet", {}, node.schedulable ? usedOf(occupancy) : "unschedulable")),
      nodeBar(occupancy, chosen),
      remarks(node).map((remark) => h("small", {}, remark)));
  }
  const largest = portions.find(({ queue }) => chosen?.has(queue)) ?? portions[0];
  return h("a.node", { ...attributes, style: layers(occupancy, chosen) }, size === "squares" && largest?.queue.slice(0, 2));
}
