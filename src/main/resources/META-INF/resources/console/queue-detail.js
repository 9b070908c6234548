// One queue's state, options, limits and users, beside the tree.

import { get, isOutage } from "./api.js";
import { h } from "./dom.js";
import { badge, detail, facts, problemNote, queueName } from "./parts.js";
import { amount, counted, hours, listed } from "./quantities.js";
import { linkTo, linkWith } from "./route.js";
import { table } from "./tables.js";

/** @typedef {import("./wire.js").QueueItem} QueueItem */

const MOST_USERS = 200;

/** @param {import("./route.js").Route} route @param {string} name @param {QueueItem[]} all which lack only their users */
export function queueDetail(route, name, all) {
  const close = linkWith(route, { queue: "" });
  return get(`queues/${encodeURIComponent(name)}`)
    .catch((failure) => (isOutage(failure) && all.find((queue) => queue.name === name)) || Promise.reject(failure))
    .then(
      (queue) => detail(close, queueName(name), queueProblem(queue),
        queue.state === "Invalid" ? h("pre", {}, h("code", {}, `kubectl edit queues.berth.dev ${name}`)) : [settings(queue), shares(queue), users(queue)]),
      (failure) => detail(close, name, h("p.bad", {}, failure.message)));
}

/** @param {QueueItem} queue */
export function queueProblem({ problem, state }) {
  return problemNote(problem, state === "Invalid" ? "Until that is mended, its new pods wait" : "The last valid spec stays in force");
}

/** @param {QueueItem} queue */
function settings({ name, parent, priority, credit, state, stoppedBy, options, limits, userRules }) {
  /** @param {import("./wire.js").Count} [count] */
  const against = (count) => count && `${amount(count.usage)} of ${amount(count.maximum)}`;
  return [
    facts({
      State: [badge(state, stoppedBy ? "wait" : "good"), stoppedBy && stoppedBy !== name && ` as ${stoppedBy} is stopped`],
      Parent: parent,
      Priority: String(priority),
      Credit: credit && hours(credit.seconds),
      Weight: credit && amount(credit.weight),
      "Borrowed lately": credit && `${amount(100 * credit.borrowedLately)}%`,
      Order: options.order,
      "Default priority": String(options.defaultPriority),
      Evictable: options.evictable ? "Yes" : "No",
      Movable: options.movable ? "Yes" : "No",
      Placement: options.placement,
      "Allowed placements": options.allowedPlacements.join(", "),
      "Default partition": options.defaultPartition,
      "Fallback partitions": options.fallbackPartitions.join(", "),
      Bookable: options.bookable && `${options.bookable.maxPercent}% at once, ${options.bookable.maxDailyAveragePercent}% over a day`,
      Workloads: against(limits.workloads),
      "Running workloads": against(limits.runningWorkloads),
      "Drivers' share": limits.drivers && `${limits.drivers.percent}%`,
      "Drivers may use": listed(limits.drivers?.maximum),
      "Drivers use": listed(limits.drivers?.usage),
      "Largest pod": listed(limits.largestPod),
      "Max runtime": limits.maxRuntime,
      "Users by": userRules?.by,
      "Minimum share": userRules && `${userRules.minimumSharePercent}%`,
      "Limit factor": userRules?.limitFactor?.toString(),
      "Workloads per user": userRules?.workloads?.toString(),
      "Running per user": userRules?.runningWorkloads?.toString(),
    }),
    h("a", { href: linkTo("workloads", { queue: name, state: "All" }) }, "Show its workloads"),
  ];
}

/** @param {QueueItem} queue */
function shares({ partitions }) {
  return partitions.length > 0 && table(["Partition", "Usage", "Guarantee", "Maximum"], partitions.map((share) =>
    h("tr", { "data-key": share.partition },
      h("td", {}, share.partition),
      [share.usage, share.guarantee, share.maximum].map((amounts) => h("td", {}, listed(amounts) || "–")))));
}

/** @param {QueueItem} queue */
function users({ users = [], hiddenUsers = 0 }) {
  const unlisted = hiddenUsers + Math.max(0, users.length - MOST_USERS);
  return [
    users.length > 0 && table(["User", "Usage", "Limit"], users.slice(0, MOST_USERS).map((user) =>
      h("tr", { "data-key": user.name },
        h("td", {}, user.name, " ", user.atLimit && badge("At its limit", "wait"),
          h("small", {}, `${counted(user.runningWorkloads, "workload")} running, weight ${user.weight}`)),
        h("td", {}, listed(user.usage) || "–"),
        h("td", {}, listed(user.maximum) || "–")))),
    unlisted > 0 && h("p.quiet", {}, `${counted(unlisted, "user")} not shown`),
  ];
}
