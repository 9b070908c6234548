// The feed of decisions, newest first, and the tree of one.

import { get } from "./api.js";
import { h } from "./dom.js";
import { getPage, getQueues } from "./lists.js";
import { badge, choiceFilter, counterpart, detail, empty, facts, heading, nodeLink, podLink, qualified, queueFilter, queueName, textFilter, time } from "./parts.js";
import { counted } from "./quantities.js";
import { linkTo, linkWith, lowerCase } from "./route.js";
import { feedPager, table } from "./tables.js";
import { remedy, tree } from "./tree.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./wire.js").DecisionItem} DecisionItem */

const COLUMNS = ["Time", "Outcome", "Pod", "Queue", "Reason"];
const OUTCOMES = ["Placed", "Waiting", "Evicting", "Evicted", "WouldEvict", "WouldBeEvicted", "Warned"];

/** @param {Route} route */
export async function decisionsPage(route) {
  const { workload, outcome, id } = route.query;
  const [namespace, pod, queue, node] = ["namespace", "pod", "queue", "node"].map((name) => lowerCase(route.query[name]));
  const filter = { namespace, pod, workload, queue, node, outcome };
  const asked = getPage("decisions", { ...filter, continue: route.query.continue });
  const [page, queues] = await Promise.all([asked, getQueues()]);
  const side = id && (await decisionDetail(route, id));
  return [
    heading("Decisions", `${counted(page.total, "decision")}, newest first`,
      textFilter(route, "namespace", "Namespace"),
      textFilter(route, "workload", "Workload"),
      textFilter(route, "pod", "Pod"),
      textFilter(route, "node", "Node"),
      queueFilter(route, queues),
      choiceFilter(route, "outcome", "All outcomes", OUTCOMES)),
    h("div.split.wide", {},
      page.items.length > 0
        ? h("div.decisions", {}, table(COLUMNS, page.items.map((item) => row(route, item))), feedPager(route, page))
        : nothing(route, page, Object.values(filter).some(Boolean)),
      side),
  ];
}

/** @param {Route} route @param {{total: number, refusal?: string}} page @param {boolean} isFiltered */
function nothing(route, { total, refusal }, isFiltered) {
  if (total > 0) return empty("These decisions are no longer kept", h("a", { href: linkWith(route, { continue: "" }) }, "Show the newest"));
  return isFiltered || refusal
    ? empty(refusal ?? "No decisions match", ["A filter takes a whole name. ", h("a", { href: linkTo("decisions") }, "Clear the filters")])
    : empty("No decisions yet", "Each appears here as Berth places a pod, keeps it waiting or evicts it.");
}

/** @param {Route} route @param {DecisionItem} item */
function row(route, item) {
  const id = `${item.id}`;
  const link = { href: linkWith(route, { id }), "data-stop": true, "aria-current": id === route.query.id && "true" };
  return h("tr", { "data-key": id },
    h("td.tight.quiet", {}, time(item.at)),
    h("td.tight", {}, badge(item.outcome)),
    h("td.name", {}, h("a.row", link, qualified(item.namespace, item.pod))),
    h("td", {}, queueName(item.queue)),
    h("td.line", {}, h("strong", {}, item.reason), " ", h("span.quiet", {}, item.message)));
}

/** @param {Route} route @param {string} id */
function decisionDetail(route, id) {
  const close = linkWith(route, { id: "" });
  return get(`decisions/${encodeURIComponent(id)}`).then(
    (/** @type {DecisionItem} */ item) => detail(close, podLink(item.namespace, item.pod),
      h("span.badges", {}, badge(item.outcome), badge(item.reason, "quiet"), h("span.quiet", {}, time(item.at))),
      h("p.answer", {}, item.message),
      remedy(item),
      facts({
        Node: item.node && nodeLink(item.node),
        [item.outcome.endsWith("Evicted") ? "Asker" : "Victim"]: item.counterpart && counterpart(item.counterpart),
      }),
      tree(item.tree)),
    (failure) => detail(close, `Decision ${id}`, h("p.bad", {}, failure.message)));
}
