// Who is evicted next. That depends on who asks for what, so the reader says, and the planner answers.

import { get, getCostly } from "./api.js";
import { h } from "./dom.js";
import { holdsPods } from "./lists.js";
import { badge, nodeLink, options, podLink, queueName, textInput, time } from "./parts.js";
import { counted, duration, resourcesIn } from "./quantities.js";
import { linkWith, lowerCase } from "./route.js";
import { table } from "./tables.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./wire.js").WhatIfAnswer} WhatIfAnswer */
/** @typedef {{body?: WhatIfAnswer, failure?: Error} | undefined} Forecast */

const FIELDS = ["asker", "requests", "pods", "priority", "partition", "tolerations", "askerNamespace"];
const MOST_VICTIMS = 20;
const MOST_NODES = 4;

/** @param {Route} route */
function isOpen({ query }) {
  return Boolean(query.victims || query.asker);
}

/** Victims run, so the list beside them shows all. @param {Route} route */
export function victimsLink(route) {
  return !isOpen(route) &&
    h("a.button", { href: linkWith(route, { victims: "ask", state: "All", page: "" }), "data-key": "victims" }, "Who is evicted next?");
}

/** Missing until the form has been sent. @param {Route} route @returns {Forecast} */
export function forecastOf({ query: { asker, requests, pods, priority, partition, tolerations, askerNamespace } }) {
  if (!asker) return undefined;
  return getCostly(`queues/${encodeURIComponent(lowerCase(asker))}/victims`,
    { requests, pods, priority, partition: lowerCase(partition), tolerations, namespace: lowerCase(askerNamespace) });
}

/** How many of a workload's pods would be evicted. @param {import("./wire.js").WorkloadItem} item @param {Forecast} forecast */
export function victimsIn({ namespace, name, queue }, forecast) {
  const all = forecast?.body?.evictions ?? [];
  return all.filter((each) => each.namespace === namespace && each.workload === name && each.queue === queue).length;
}

/** @param {Route} route @param {import("./lists.js").TreeQueue[]} queues @param {Forecast} forecast */
export async function victimsPanel(route, queues, forecast) {
  if (!isOpen(route)) return undefined;
  const [scarcest = "cpu"] = resourcesIn([(await get("status")).capacity]);
  const close = linkWith(route, Object.fromEntries(["victims", ...FIELDS].map((name) => [name, ""])));
  return h("section.victims.card.padded.stack", { "data-key": "victims" },
    h("header", {}, h("h2", {}, "Who is evicted next?"), h("a.close", { href: close, "aria-label": "Close the question" }, "×")),
    form(route, queues.filter(holdsPods), `${scarcest}=1`),
    h("div.stack", { role: "status" }, outcome(forecast)));
}

/** @param {Route} route @param {import("./lists.js").TreeQueue[]} leaves @param {string} example */
function form({ query }, leaves, example) {
  /** @param {string} name @param {string} label @param {import("./dom.js").Attributes} [more] */
  const field = (name, label, more) => h("label", {}, label, textInput({ name, value: query[name], ...more }));
  const names = leaves.map(({ name }) => name);
  const guaranteed = leaves.find(({ guarantee }) => Object.values(guarantee).some((amount) => parseFloat(amount) > 0));
  const asker = lowerCase(query.asker) || (guaranteed?.name ?? names[0] ?? "");
  return h("form.stack", {},
    h("div.fields", {},
      h("label", {}, "If the queue", h("select", { name: "asker" }, options(names, asker, (name) => name))),
      field("pods", "starts pods", { value: query.pods ?? 1, type: "number", min: 1, max: 1000 }),
      field("requests", "that each request", { value: query.requests ?? example, required: true }),
      h("button.primary", {}, "Ask")),
    h("details", { open: FIELDS.slice(3).some((name) => query[name]) }, h("summary.quiet", {}, "More about the pods"),
      h("div.fields", {},
        field("priority", "Priority", { type: "number" }),
        field("askerNamespace", "Namespace"),
        field("partition", "Partition"),
        field("tolerations", "Tolerated taint keys"))));
}

/** @param {Forecast} forecast */
function outcome(forecast) {
  if (!forecast) return h("p.quiet", {}, "That depends on who asks, and for how much. Berth tries the request on a copy of its plan, and changes nothing.");
  if (forecast.failure) return h("p.bad", {}, forecast.failure.message);
  if (!forecast.body) return h("p.quiet", {}, "Asking the planner…");
  const { at, workloads: [request], evictions, notes } = forecast.body;
  const unlisted = evictions.length - MOST_VICTIMS;
  return [
    h("p.answer", {}, h("strong", {}, `${evictions.length > 0 ? counted(evictions.length, "pod") : "Nobody"} would be evicted. `), fate(request)),
    request.summary && h("p", {}, request.reason && [badge(request.reason, "quiet"), " "], request.summary),
    evictions.length > 0 && table(["Victim", "Queue", "Node", "Rule", "When"], evictions.slice(0, MOST_VICTIMS).map((each) => victim(each, request))),
    unlisted > 0 && h("p.quiet", {}, `${counted(unlisted, "more pod")} not shown`),
    notes.map((note) => h("p.wait", {}, note)),
    h("p.quiet", {}, "As of ", time(at), `, for pods of namespace ${request.namespace} that start together. This answer is not refreshed until you ask again.`),
  ];
}

/** @param {WhatIfAnswer["workloads"][0]} request */
function fate({ outcome: result, afterSeconds, nodes }) {
  if (result !== "Starts") return "The request would wait.";
  const more = nodes.length - MOST_NODES;
  return [
    `The request would start ${afterSeconds ? `within ${duration(afterSeconds)}` : "at once"}, on `,
    nodes.slice(0, MOST_NODES).map(({ node }, at) => [at > 0 && ", ", nodeLink(node)]),
    more > 0 ? ` and ${counted(more, "more node")}.` : ".",
  ];
}

/** @param {WhatIfAnswer["evictions"][0]} eviction @param {WhatIfAnswer["workloads"][0]} request */
function victim({ namespace, pod, queue, node, reason, asker, afterSeconds, movesTo }, request) {
  const isKnockOn = asker && asker !== `${request.namespace}/${request.name}`;
  return h("tr", {},
    h("td.name", {}, pod === "(hidden)" ? "A pod that you may not see" : podLink(namespace, pod),
      isKnockOn && h("small", {}, `in turn, for ${asker}`)),
    h("td", {}, queueName(queue)),
    h("td", {}, nodeLink(node), movesTo && h("small", {}, "moves to ", nodeLink(movesTo))),
    h("td.tight", {}, reason),
    h("td.tight", {}, afterSeconds > 0 ? `in ${duration(afterSeconds)}` : "at once"));
}
