// Who used what in a period: a plot against the guarantee, and the hours of each queue.

import { getSeldom } from "./api.js";
import { h } from "./dom.js";
import { getQueues } from "./lists.js";
import { colourOf } from "./palette.js";
import { empty, heading, options, queueFilter, queueName } from "./parts.js";
import { amount, counted, percent } from "./quantities.js";
import { linkWith, lowerCase } from "./route.js";
import { table } from "./tables.js";
import { figure, inUtc, usagePlot } from "./usage-plot.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./wire.js").UsageAnswer} UsageAnswer */
/** @typedef {import("./wire.js").UsageOfResource} UsageOfResource */

const PERIODS = new Map([
  ["24h", "Last 24 hours"], ["", "Last 7 days"], ["30d", "Last 30 days"],
  ["this", "This month"], ["last", "Last month"], ["365d", "Last 365 days"],
]);
const FIGURES = /** @type {const} */ (["used", "entitled", "borrowed", "guaranteed", "lent", "lost", "waited"]);
const MOST_SHOWN = 200;

/** @param {Route} route */
export async function usagePage(route) {
  const [period, by, queue, namespace, partition] = ["period", "by", "queue", "namespace", "partition"].map((name) => lowerCase(route.query[name]));
  const [queues, answer] = await Promise.all([getQueues(), ask({ ...queryOf(route.query.period ?? ""), by, queue, namespace, partition })]);
  const resources = "refusal" in answer ? [] : answer.resources;
  const chosen = resources.find(({ resource }) => resource === route.query.resource) ?? resources[0];
  /** @param {string} name @param {Node[]} choices */
  const select = (name, choices) => h("select", { name, "aria-label": name }, choices);
  return [
    heading("Usage", "since" in answer && `${inUtc(answer.since)} to ${inUtc(answer.until)} UTC`,
      select("period", options([...PERIODS.keys()], period, (value) => PERIODS.get(value) ?? value)),
      select("by", options(["", "namespace", "partition"], by === "queue" ? "" : by, (value) => `By ${value || "queue"}`)),
      queueFilter(route, queues),
      chosen && select("resource", options(resources.map(({ resource }) => resource), chosen.resource, (value) => value))),
    (namespace || partition) && h("div.legend", {}, Object.entries({ namespace, partition }).map(([name, value]) =>
      value && h("a", { href: linkWith(route, { [name]: "" }), "aria-current": "true" }, `Only ${name} ${value} ×`))),
    "refusal" in answer ? empty("This usage cannot be shown", answer.refusal) : content(route, answer, chosen),
  ];
}

/** A period is a month, a start, or `START..END`. @param {string} period */
function queryOf(period) {
  const [since, until] = period.split("..");
  return /^(this|last|\d{4}-\d\d)$/i.test(period) ? { month: period } : { since, until };
}

/**
 * A filter that is refused stays on screen, to be corrected.
 *
 * @param {import("./route.js").Query} query @returns {Promise<UsageAnswer | {refusal: string}>}
 */
function ask(query) {
  return getSeldom("usage", query).catch((failure) => {
    if (failure.status !== 400 && failure.status !== 403) throw failure;
    return { refusal: failure.message };
  });
}

/** @param {Route} route @param {UsageAnswer} answer @param {UsageOfResource | undefined} chosen */
function content(route, answer, chosen) {
  const { since, until, gaps, partial, warnings } = answer;
  const unmeasured = gaps.reduce((sum, gap) => sum + Date.parse(gap.until) - Date.parse(gap.since), 0);
  const share = percent(unmeasured, Date.parse(until) - Date.parse(since));
  const queue = lowerCase(route.query.queue);
  return h("div.stack.usage", {},
    chosen
      ? usagePlot(answer, chosen, queue ? colourOf(queue) : "var(--queue-0)")
      : empty(share === 100 ? "Nothing was measured in this period" : "No usage found"),
    gaps.length > 0 && (chosen || share < 100) && h("p.wait", {},
      `${share < 1 ? "Under 1" : Math.floor(share)}% of the period was not measured, in ${counted(gaps.length, "gap")}. The figures may be too low.`),
    partial && !route.query.namespace && h("p.quiet", {}, "These are the hours of the namespaces in which you may list pods."),
    warnings.map((warning) => h("p.wait", {}, `Warning: ${warning}`)),
    chosen && hoursTable(route, answer.by, chosen),
    chosen && chosen.rows.length > MOST_SHOWN && h("p.quiet", {}, `These are the first ${MOST_SHOWN} of ${amount(chosen.rows.length)}. berth usage lists them all.`));
}

/** A row leads to its own plot. @param {Route} route @param {string} by @param {UsageOfResource} resource */
function hoursTable(route, by, { rows, total, unit }) {
  const shown = FIGURES.filter((name) => name in total);
  /** @param {import("./wire.js").UsageHours} hours */
  const cells = (hours) => shown.map((name) => h(hours[name] ? "td.number" : "td.number.quiet", {}, figure(hours[name] ?? 0)));
  /** @param {string} name */
  const capital = (name) => name[0].toUpperCase() + name.slice(1);
  const depths = /** @type {Map<string | undefined, number>} */ (new Map());
  rows.forEach(({ name, parent }) => depths.set(name, (depths.get(parent) ?? -1) + 1));
  return [
    h("h2", {}, `${capital(unit)} by ${by}`),
    table([capital(by), ...shown.map((name) => `#${capital(name)}`)], [
      rows.slice(0, MOST_SHOWN).map(({ name, hours }) => h("tr", { "data-key": name },
        h("td.name", {}, h("a.row", { href: linkWith(route, { [by]: name }), "data-stop": true, style: `--depth: ${depths.get(name)}` },
          by === "queue" ? queueName(name) : name)),
        cells(hours))),
      rows.length > 1 && h("tr.total", {}, h("td.name", {}, "Total"), cells(total)),
    ]),
  ];
}
