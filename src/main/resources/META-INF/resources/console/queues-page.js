// Each queue's guarantee, usage and borrowing, with a bar for every resource.

import { h } from "./dom.js";
import { getAll, getQueueTree } from "./lists.js";
import { colourOf } from "./palette.js";
import { badge, empty, heading, queueName, table, textFilter } from "./parts.js";
import { amount, amountOf, counted, percent, resourcesIn } from "./quantities.js";
import { queueDetail } from "./queue-detail.js";
import { partitionList } from "./partitions.js";
import { reservationList } from "./reservations.js";
import { linkTo, linkWith } from "./route.js";

/** @typedef {import("./wire.js").QueueItem & {depth: number}} QueueItem */

const COLUMNS = ["Queue", "Resource", "Against the guarantee", "#Usage", "#Guarantee", "#Borrowing", "#Maximum", "#Waiting"];
const MOST_SHOWN = 200;
const HEADROOM = 1.25;

/** @param {import("./route.js").Route} route */
export async function queuesPage(route) {
  const [tree, side] = await Promise.all([getQueueTree(), route.query.queue && queueDetail(route, route.query.queue)]);
  const all = outline(tree);
  const queues = all.filter(({ name }) => name.includes(route.query.find ?? ""));
  const borrowers = queues.filter(({ borrowing }) => Object.keys(borrowing).some((name) => amountOf(borrowing, name) > 0));
  const scales = scalesOf(queues);
  const [partitions, reservations] = await Promise.all([getAll("partitions"), getAll("reservations")]);
  return [
    heading("Queues", `${counted(queues.length, "queue")}, ${amount(borrowers.length)} borrowing`,
      textFilter(route, "find", "Find a queue")),
    h("div.legend.bars", {},
      h("span", {}, h("span.swatch.within"), "Within the guarantee"),
      h("span", {}, h("span.swatch.borrowed"), "Borrowed"),
      h("span", {}, h("span.mark"), "Guarantee"),
      h("span", {}, h("span.mark.maximum"), "Maximum")),
    h("div.split", {},
      queues.length === 0
        ? empty("No queues match")
        : h("div.queues", {}, table(COLUMNS, queues.slice(0, MOST_SHOWN).map((queue) => rows(route, queue, scales)))),
      side),
    queues.length > MOST_SHOWN && h("p.pager.quiet", {}, `These are the first ${MOST_SHOWN}. Find the others by name.`),
    partitionList(partitions),
    reservationList(reservations, route.query.find ?? ""),
  ];
}

/** Each queue after its parent. @param {import("./wire.js").QueueItem[]} queues */
function outline(queues) {
  /** @type {(above: string | undefined, depth: number) => QueueItem[]} */
  const under = (above, depth) => queues
    .filter(({ parent }) => parent === above)
    .flatMap((queue) => [{ ...queue, depth }, ...(queue.leaf ? [] : under(queue.name, depth + 1))]);
  return under(undefined, 0);
}

/** A resource's bars share one scale, which the largest queue nearly fills. @param {QueueItem[]} queues */
function scalesOf(queues) {
  const amounts = queues.flatMap(({ usage, guarantee }) => [usage, guarantee]);
  return new Map(resourcesIn(amounts).map((resource) =>
    [resource, HEADROOM * Math.max(...amounts.map((each) => amountOf(each, resource)))]));
}

/** @param {import("./route.js").Route} route @param {QueueItem} queue @param {Map<string, number>} scales */
function rows(route, queue, scales) {
  const resources = resourcesIn([queue.guarantee, queue.maximum, queue.usage, queue.waiting]);
  const lines = resources.length > 0
    ? resources.map((resource) => cells(queue, resource, scales.get(resource) ?? 0))
    : [h("td.quiet", { colspan: COLUMNS.length - 1 }, "It has no guarantee, and uses nothing.")];
  return lines.map((line, at) => h(at === 0 ? "tr.first" : "tr", { "data-key": `${queue.name}/${at}` },
    at === 0 && h("td.about", { rowspan: lines.length, style: `--depth: ${queue.depth}` }, about(route, queue)), line));
}

/** @param {import("./route.js").Route} route @param {QueueItem} queue */
function about(route, { name, parent, leaf, priority, state, stoppedBy, runningPods, waitingPods, entitledWaitingPods, warnings }) {
  const waiting = `${amount(waitingPods)} waiting${entitledWaitingPods > 0 ? ` (${amount(entitledWaitingPods)} entitled)` : ""}`;
  return [
    h("div.badges", {},
      h("a.title", { href: linkWith(route, { queue: name }), "data-stop": true, "aria-current": name === route.query.queue && "true" },
        queueName(name)),
      stoppedBy && badge(state, "wait")),
    h("small", {}, `${counted(runningPods, "pod")} running, `,
      leaf && waitingPods > 0 ? h("a", { href: linkTo("workloads", { queue: name }) }, waiting) : waiting,
      parent ? `, under ${parent}` : "", priority === 0 ? "" : `, priority ${priority}`),
    warnings.map((warning) => h("p.wait", {}, `Warning: ${warning}`)),
  ];
}

/** @param {QueueItem} queue @param {string} resource @param {number} scale */
function cells(queue, resource, scale) {
  const [usage, guarantee, borrowing, maximum, waiting] =
    [queue.usage, queue.guarantee, queue.borrowing, queue.maximum, queue.waiting].map((each) => amountOf(each, resource));
  const [covered, limited] = [resource in queue.guarantee, resource in queue.maximum];
  /** @param {number} value */
  const share = (value) => `${percent(value, scale)}%`;
  /** @param {boolean} applies @param {number} value */
  const number = (applies, value) => h(applies ? "td.number" : "td.number.quiet", {}, applies ? amount(value, resource) : "–");
  return [
    h("td.tight", {}, resource),
    h("td.share", {}, h("div.bar", { style: `--queue: ${colourOf(queue.name)}` },
      h("span.within", { style: `width: ${share(usage - borrowing)}` }),
      h("span.borrowed", { style: `width: ${share(borrowing)}` }),
      guarantee > 0 && h("span.mark", { style: `left: ${share(guarantee)}` }),
      limited && maximum <= scale && h("span.mark.maximum", { style: `left: ${share(maximum)}` }))),
    number(true, usage),
    number(covered, guarantee),
    number(borrowing > 0, borrowing),
    number(limited, maximum),
    number(waiting > 0, waiting),
  ];
}
