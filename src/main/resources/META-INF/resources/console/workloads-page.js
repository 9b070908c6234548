// Workloads in rank order, the waiting ones at first, and the why of one of their pods.

import { h } from "./dom.js";
import { getPage, getQueues } from "./lists.js";
import { badge, choiceFilter, detail, empty, heading, pager, podLink, qualified, queueName, table, textFilter } from "./parts.js";
import { amount, counted, listed } from "./quantities.js";
import { linkWith } from "./route.js";
import { answer, tree } from "./tree.js";
import { getWhy, verdict } from "./why-page.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./wire.js").WorkloadItem} WorkloadItem */

const COLUMNS = ["#Rank", "Workload", "Queue", "Pods", "#Score", "Entitled", "Reason"];

/** @param {Route} route */
export async function workloadsPage(route) {
  const { namespace, queue, why } = route.query;
  const state = route.query.state || "Waiting";
  const filter = { namespace, queue, state: state === "All" ? "" : state, continue: route.query.continue };
  const [page, queues, side] = await Promise.all([getPage("workloads", filter), getQueues(), why && podDetail(route, why)]);
  const noun = state === "All" ? "workload" : `${state.toLowerCase()} workload`;
  return [
    heading("Workloads", `${counted(page.total, noun)}, in rank order`,
      textFilter(route, "namespace", "Namespace"),
      choiceFilter(route, "queue", "All queues", queues.map(({ name }) => name)),
      choiceFilter(route, "state", "Waiting", ["Running", "Evicting", "All"])),
    h("div.split.wide", {},
      page.items.length === 0
        ? empty(page.refusal ?? `No ${noun}s${namespace || queue ? " match" : ""}`,
            h("a", { href: linkWith(route, { state: "All", namespace: "", queue: "", continue: "" }) }, "Show all workloads"))
        : h("div.workloads", {}, table(COLUMNS, page.items.map((item) => row(route, item))), pager(route, page)),
      side),
  ];
}

/** @param {Route} route @param {WorkloadItem} item */
function row(route, item) {
  const why = `${item.namespace}/${item.pod}`;
  const link = { href: linkWith(route, { why }), "data-stop": true, "aria-current": why === route.query.why && "true" };
  const pods = item.runningPods + item.waitingPods;
  const last = item.lastRank && item.lastRank !== item.rank ? `–${item.lastRank}` : "";
  return h("tr", { "data-key": `${item.namespace}/${item.kind}/${item.name}/${item.queue}` },
    h("td.number", {}, item.rank ? item.rank + last : h("span", { title: "It could not start on an empty cluster" }, "–")),
    h("td.name", {}, h("a.row", link, qualified(item.namespace, item.name)),
      h("small", {}, [item.kind, item.minPods && `gang of ${item.minPods}`, listed(item.requests)].filter(Boolean).join(" · "))),
    h("td", {}, queueName(item.queue)),
    h("td.tight", {}, badge(item.state), h("small", {}, `${amount(item.runningPods)} of ${amount(pods)} running`)),
    h("td.number", {}, item.score === undefined ? "–" : item.score.toFixed(2)),
    h("td.tight", {}, item.entitled ? "Yes" : item.entitledPods > 0 ? `${item.entitledPods} of ${pods}` : "No"),
    h("td.sentence", {}, h("strong", {}, item.reason), h("small", {}, item.message)));
}

/** @param {Route} route @param {string} name as namespace/pod */
async function podDetail(route, name) {
  const [namespace, pod = ""] = name.split("/");
  const content = await getWhy(namespace, pod).then(
    (why) => [verdict(why), answer(why.summary, why.remedy), tree(why.tree)],
    (failure) => h("p.bad", {}, failure.message));
  return detail(linkWith(route, { why: "" }), podLink(namespace, pod), content);
}
