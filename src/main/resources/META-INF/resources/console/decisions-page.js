// The feed of decisions, newest first, and the tree of one.

import { get } from "./api.js";
import { h } from "./dom.js";
import { getPage, getQueues } from "./lists.js";
import { badge, choiceFilter, detail, empty, facts, heading, nodeLink, pager, podLink, qualified, queueName, table, textFilter, time } from "./parts.js";
import { counted } from "./quantities.js";
import { linkTo, linkWith } from "./route.js";
import { answer, tree } from "./tree.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./wire.js").DecisionItem} DecisionItem */

const COLUMNS = ["Time", "Outcome", "Pod", "Queue", "Reason"];
const OUTCOMES = ["Placed", "Waiting", "Evicting", "Evicted", "WouldEvict", "WouldBeEvicted", "Warned"];

/** @param {Route} route */
export async function decisionsPage(route) {
  const { namespace, pod, workload, queue, node, outcome, id } = route.query;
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
      choiceFilter(route, "queue", "All queues", queues.map(({ name }) => name)),
      choiceFilter(route, "outcome", "All outcomes", OUTCOMES)),
    h("div.split.wide", {},
      page.items.length > 0
        ? h("div.decisions", {}, table(COLUMNS, page.items.map((item) => row(route, item))), pager(route, page))
        : Object.values(filter).some(Boolean)
          ? empty(page.refusal ?? "No decisions match", ["A filter takes a whole name. ", h("a", { href: linkTo("decisions") }, "Clear the filters")])
          : empty("No decisions yet", "Each appears here as Berth places a pod, keeps it waiting or evicts it."),
      side),
  ];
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
      answer(item.message, item.remedy),
      facts({
        Node: item.node && nodeLink(item.node),
        [item.outcome.endsWith("Evicted") ? "Asker" : "Victim"]: item.counterpart && counterpart(item.counterpart),
      }),
      tree(item.tree)),
    (failure) => detail(close, `Decision ${id}`, h("p.bad", {}, failure.message)));
}

/** @param {import("./wire.js").Counterpart} party */
function counterpart({ kind, namespace, name, queue }) {
  const gang = namespace && h("a", { href: linkTo("decisions", { namespace, workload: name }) }, qualified(namespace, name));
  return [`${kind} `, !namespace ? name : kind === "pod" ? podLink(namespace, name) : gang, " of ", queueName(queue)];
}
