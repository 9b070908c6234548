// Workloads in rank order, the waiting ones at first, and the why of one of their pods.

import { h } from "./dom.js";
import { getNumberedPage, getQueues } from "./lists.js";
import { badge, choiceFilter, detail, empty, heading, podLink, qualified, queueFilter, queueName, textFilter } from "./parts.js";
import { amount, counted, listed } from "./quantities.js";
import { linkWith, lowerCase } from "./route.js";
import { numberedPager, table } from "./tables.js";
import { forecastOf, victimsIn, victimsLink, victimsPanel } from "./victims.js";
import { expectedStart, explanation, getWhy, verdict } from "./why-page.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./wire.js").WorkloadItem} WorkloadItem */

const COLUMNS = ["#Rank", "Workload", "Queue", "Pods", "#Score", "Entitled", "Reason"];

/** @param {Route} route */
export async function workloadsPage(route) {
  const [namespace, queue] = [route.query.namespace, route.query.queue].map(lowerCase);
  const state = route.query.state || "Waiting";
  const isAll = lowerCase(state) === "all";
  const asked = getNumberedPage("workloads", { namespace, queue, state: isAll ? "" : state }, route.query.page);
  const [page, queues, side] = await Promise.all([asked, getQueues(), route.query.why && podDetail(route, route.query.why)]);
  const noun = isAll ? "workload" : `${state.toLowerCase()} workload`;
  const forecast = forecastOf(route);
  return [
    heading("Workloads", `${counted(page.total, noun)}, in rank order`,
      victimsLink(route),
      textFilter(route, "namespace", "Namespace"),
      queueFilter(route, queues),
      choiceFilter(route, "state", "Waiting", ["Running", "Evicting", "All"])),
    h("div.split.wide", {},
      h("div.stack", {},
        await victimsPanel(route, queues, forecast),
        page.items.length === 0
          ? empty(page.refusal ?? `No ${noun}s${namespace || queue ? " match" : ""}`,
              h("a", { href: linkWith(route, { state: "All", namespace: "", queue: "", page: "" }) }, "Show all workloads"))
          : h("div.workloads", { "data-key": "list" },
              table(COLUMNS, page.items.map((item) => row(route, item, victimsIn(item, forecast)))),
              numberedPager(route, page))),
      side),
  ];
}

/** @param {Route} route @param {WorkloadItem} item @param {number} victims how many of its pods would go next */
function row(route, item, victims) {
  const why = `${item.namespace}/${item.pod}`;
  const link = { href: linkWith(route, { why }), "data-stop": true, "aria-current": why === route.query.why && "true" };
  const pods = item.runningPods + item.waitingPods;
  const last = item.lastRank && item.lastRank !== item.rank ? `–${item.lastRank}` : "";
  return h(victims > 0 ? "tr.victim" : "tr", { "data-key": `${item.namespace}/${item.kind}/${item.name}/${item.queue}` },
    h("td.number", {}, item.rank ? item.rank + last : h("span", { title: "It could not start on an empty cluster" }, "–")),
    h("td.name", {}, h("a.row", link, qualified(item.namespace, item.name)),
      victims > 0 && [" ", badge(`Evicted next: ${counted(victims, "pod")}`, "bad")],
      h("small", {}, [
        item.kind,
        item.minPods && `gang of ${item.minPods}`,
        Object.entries(item.roles ?? {}).map(([role, pods]) => `${pods} ${role}`).join(", "),
        item.segmentSize && `segments of ${item.segmentSize} within one ${item.segmentWithin}`,
        item.maxRuntime && `at most ${item.maxRuntime}`,
        item.endsAt && `ends ${new Date(item.endsAt).toLocaleString()}`,
        listed(item.requests),
      ].filter(Boolean).join(" · "))),
    h("td", {}, queueName(item.queue)),
    h("td.tight.pods", {}, badge(item.state), h("small", {}, `${amount(item.runningPods)} of ${amount(pods)} running`)),
    h("td.number", {}, item.score === undefined ? "–" : item.score.toFixed(2)),
    h("td.tight", {}, item.entitled ? "Yes" : item.entitledPods > 0 ? `${item.entitledPods} of ${pods}` : "No"),
    h("td.sentence", {}, item.reason && [h("strong", {}, item.reason), h("small", {}, item.message)],
      item.expectedStartNote && h("small.start", { title: item.expectedStartNote }, expectedStart(item))));
}

/** @param {Route} route @param {string} name as namespace/pod */
async function podDetail(route, name) {
  const [namespace, pod = ""] = name.split("/");
  const content = await getWhy(namespace, pod).then(
    (why) => [verdict(why), explanation(why)],
    (failure) => h("p.bad", {}, failure.message));
  return detail(linkWith(route, { why: "" }), podLink(namespace, pod), content);
}
