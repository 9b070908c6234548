// Each queue's guarantee, usage and borrowing, with a bar for every resource.

import { h } from "./dom.js";
import { getAll, getQueues } from "./lists.js";
import { colourOf } from "./palette.js";
import { partitionList } from "./partitions.js";
import { badge, empty, heading, queueName, textFilter } from "./parts.js";
import { amount, amountOf, counted, hours, percent, resourcesIn } from "./quantities.js";
import { queueDetail, queueProblem } from "./queue-detail.js";
import { reservationList } from "./reservations.js";
import { linkTo, linkWith, lowerCase } from "./route.js";
import { table } from "./tables.js";

/** @typedef {import("./lists.js").TreeQueue} QueueItem */
/** @typedef {Omit<import("./wire.js").Share, "partition"> & {partition?: string}} Share */

const COLUMNS = ["Queue", "Resource", "Share", "#Usage", "#Guarantee", "#Borrowing", "#Maximum", "#Waiting"];
const MOST_SHOWN = 200;
const HEADROOM = 1.25;

/** @param {import("./route.js").Route} route */
export async function queuesPage(route) {
  const find = lowerCase(route.query.find);
  const [all, partitions, reservations] = await Promise.all([getQueues(), getAll("partitions"), getAll("reservations")]);
  const side = route.query.queue && (await queueDetail(route, lowerCase(route.query.queue), all));
  const queues = all.filter(({ name }) => name.includes(find));
  const borrowers = queues.filter((queue) => sharesOf(queue).some(({ borrowing }) => hasAny(borrowing)));
  const invalid = queues.filter(({ problem }) => problem);
  const scales = scalesOf(queues);
  return [
    heading("Queues",
      [`${counted(queues.length, "queue")}, ${amount(borrowers.length)} borrowing`, invalid.length > 0 && [", ", h("span.bad", {}, `${amount(invalid.length)} invalid`)]],
      textFilter(route, "find", "Find a queue")),
    h("div.legend.bars", {},
      h("span", {}, h("span.swatch.within"), "Within the guarantee"),
      h("span", {}, h("span.swatch.borrowed"), "Borrowed"),
      h("span", {}, h("span.mark"), "Guarantee"),
      h("span", {}, h("span.mark.maximum"), "Maximum")),
    h("div.split", {},
      h("div", {},
        queues.length === 0
          ? empty("No queues match")
          : h("div.queues", {}, table(COLUMNS, shownOf(queues).map((queue) => rows(route, queue, scales)))),
        queues.length > MOST_SHOWN && h("p.pager.quiet", {}, `These are the first ${MOST_SHOWN}, and any that is invalid. Find the others by name.`),
        partitionList(partitions),
        reservationList(reservations, find)),
      side),
  ];
}

/** @param {QueueItem[]} queues */
function shownOf(queues) {
  return queues.filter(({ problem }, at) => at < MOST_SHOWN || problem);
}

/** @param {import("./quantities.js").Quantities} quantities */
function hasAny(quantities) {
  return resourcesIn([quantities]).some((resource) => amountOf(quantities, resource) > 0);
}

/** Its figures in each partition where it has any. @param {QueueItem} queue @returns {Share[]} */
function sharesOf(queue) {
  /** @param {Share} share */
  const matters = ({ guarantee, maximum, usage, waiting, guests = {} }) =>
    [guarantee, usage, waiting, guests].some(hasAny) || Object.keys(maximum).length > 0;
  const elsewhere = queue.partitions.filter(matters);
  if (elsewhere.length === 0) return [queue];
  return matters(queue) ? [{ ...queue, partition: "default" }, ...elsewhere] : elsewhere;
}

/** A resource's bars share one scale, which the largest queue nearly fills. @param {QueueItem[]} queues */
function scalesOf(queues) {
  const amounts = queues.flatMap(sharesOf).flatMap(({ usage, guarantee }) => [usage, guarantee]);
  return new Map(resourcesIn(amounts).map((resource) =>
    [resource, HEADROOM * Math.max(...amounts.map((each) => amountOf(each, resource)))]));
}

/** @param {import("./route.js").Route} route @param {QueueItem} queue @param {Map<string, number>} scales */
function rows(route, queue, scales) {
  const figures = sharesOf(queue).flatMap((share) =>
    resourcesIn([share.guarantee, share.maximum, share.usage, share.waiting, share.guests ?? {}])
      .map((resource) => cells(queue.name, share, resource, scales.get(resource) ?? 0)));
  const lines = figures.length > 0
    ? figures
    : [h("td.quiet.whole", { colspan: COLUMNS.length - 1 }, queue.state === "Invalid" ? queueProblem(queue) : "It has no guarantee, and uses nothing.")];
  return lines.map((line, at) => h(at === 0 ? "tr.first" : "tr", { "data-key": `${queue.name}/${at}` },
    at === 0 && h("td.about", { rowspan: lines.length, style: `--depth: ${queue.depth}` }, about(route, queue)), line));
}

/** @param {import("./route.js").Route} route @param {QueueItem} queue */
function about(route, queue) {
  const { name, parent, priority, state, stoppedBy, problem, runningPods, waitingPods, entitledWaitingPods, warnings } = queue;
  const waiting = `${amount(waitingPods)} waiting${entitledWaitingPods > 0 ? ` (${amount(entitledWaitingPods)} entitled)` : ""}`;
  return [
    h("div.badges", {},
      h("a.title", { href: linkWith(route, { queue: name }), "data-stop": true, "aria-current": name === route.query.queue && "true" },
        queueName(name)),
      stoppedBy && badge(state, "wait"),
      problem && badge("Invalid")),
    state !== "Invalid" && h("small", {}, `${counted(runningPods, "pod")} running, `,
      waitingPods > 0 ? h("a", { href: linkTo("workloads", { queue: name }) }, waiting) : waiting,
      parent ? `, under ${parent}` : "", priority === 0 ? "" : `, priority ${priority}`),
    sharesOf(queue).map(({ credit, partition }) =>
      credit && h("small", {}, `Credit ${hours(credit.seconds)}`, partition ? ` in ${partition}` : "")),
    state !== "Invalid" && queueProblem(queue),
    warnings.map((warning) => h("p.wait", {}, `Warning: ${warning}`)),
  ];
}

/** @param {string} queue @param {Share} figures @param {string} resource @param {number} scale */
function cells(queue, figures, resource, scale) {
  const [usage, guarantee, borrowing, maximum, waiting] =
    [figures.usage, figures.guarantee, figures.borrowing, figures.maximum, figures.waiting].map((each) => amountOf(each, resource));
  const guests = amountOf(figures.guests ?? {}, resource);
  const [covered, limited] = [resource in figures.guarantee, resource in figures.maximum];
  /** @param {number} value */
  const share = (value) => `${percent(value, scale)}%`;
  /** @param {boolean} applies @param {number} value */
  const number = (applies, value) => h(applies ? "td.number" : "td.number.quiet", {}, applies ? amount(value, resource) : "–");
  return [
    h("td.resource", {}, resource, figures.partition && h("small", {}, `in ${figures.partition}`)),
    h("td.share", {}, h("div.bar", { style: `--queue: ${colourOf(queue)}` },
      h("span.within", { style: `width: ${share(usage - borrowing)}` }),
      h("span.borrowed", { style: `width: ${share(borrowing)}` }),
      guarantee > 0 && h("span.mark", { style: `left: ${share(guarantee)}` }),
      limited && maximum <= scale && h("span.mark.maximum", { style: `left: ${share(maximum)}` }))),
    h("td.number", {}, amount(usage, resource), guests > 0 && h("small", {}, `and ${amount(guests, resource)} as guest`)),
    number(covered, guarantee),
    number(borrowing > 0, borrowing),
    number(limited, maximum),
    number(waiting > 0, waiting),
  ];
}
