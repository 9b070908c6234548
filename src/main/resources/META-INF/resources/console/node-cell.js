// One node on the map: filled as far as it is used, in its queues' colours.

import { h } from "./dom.js";
import { colourOf } from "./palette.js";
import { amount, percent } from "./quantities.js";

/** @typedef {import("./occupancy.js").Occupancy} Occupancy */
/** @typedef {"tiles" | "squares" | "dots"} Size */

/** @param {Occupancy} occupancy @param {string} [queue] the only one to colour */
function segments({ portions, other, held }, queue) {
  return [
    ...portions.map((portion) => ({
      name: portion.queue,
      value: portion.amount,
      fill: !queue || portion.queue === queue ? colourOf(portion.queue) : "var(--muted)",
    })),
    { name: "other pods", value: other, fill: queue ? "var(--muted)" : "var(--other)" },
    { name: "held", value: held, fill: "var(--held)" },
  ].filter(({ value }) => value > 0);
}

/** @param {Occupancy} occupancy @param {string} [queue] */
export function nodeBar(occupancy, queue) {
  return h("div.bar.labelled", {}, segments(occupancy, queue).map(({ name, value, fill }) =>
    h("span", { style: `width: ${percent(value, occupancy.allocatable)}%; background: ${fill}` }, fill !== "var(--held)" && name)));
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
    occupancy.allocatable > 0 ? `${usedOf(occupancy)} ${resource} used` : `offers no ${resource}`,
    ...segments(occupancy).map(({ name, value }) => `${name}: ${amount(value, resource)}`),
  ].join("\n");
}

/** One background, since thousands of nodes cannot afford elements inside them. @param {Occupancy} occupancy @param {string} [queue] */
function layers(occupancy, queue) {
  let level = 0;
  const stops = segments({ ...occupancy, held: 0 }, queue).map(({ value, fill }) => {
    level += percent(value, occupancy.allocatable);
    return `${fill} 0 ${level.toFixed(1)}%`;
  });
  return stops.length > 0 && `--fill: linear-gradient(to top, ${stops.join(", ")}, transparent 0)`;
}

/**
 * @param {Occupancy} occupancy @param {Size} size @param {string | undefined} queue
 * @param {import("./dom.js").Attributes} link
 */
export function nodeCell(occupancy, size, queue, link) {
  const { node, portions } = occupancy;
  const attributes = {
    ...link,
    "aria-label": describe(occupancy),
    "data-key": node.name,
    "data-stop": true,
    "data-unschedulable": !node.schedulable,
    "data-lacking": occupancy.allocatable === 0,
    "data-half-full": size === "squares" && 2 * occupancy.used >= occupancy.allocatable,
    "data-held": occupancy.held > 0,
  };
  if (size === "tiles") {
    return h("a.node", attributes,
      h("div.caption", {}, h("span.name", {}, h("bdi", {}, node.name)), h("span.quiet", {}, node.schedulable ? usedOf(occupancy) : "unschedulable")),
      nodeBar(occupancy, queue));
  }
  return h("a.node", { ...attributes, style: layers(occupancy, queue) }, size === "squares" && portions[0]?.queue.slice(0, 2));
}
