// Why one pod waits, runs where it does, or was evicted.

import { get } from "./api.js";
import { h } from "./dom.js";
import { badge, empty, heading, qualified } from "./parts.js";
import { answer, history, tree } from "./tree.js";

/** @param {string} namespace @param {string} pod @returns {Promise<import("./wire.js").Why>} */
export function getWhy(namespace, pod) {
  return get(`namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(pod)}/why`);
}

/** @param {import("./wire.js").Why} why */
export function verdict(why) {
  return h("span.badges", {}, badge(why.state), why.reason && badge(why.reason, "quiet"));
}

/** @param {import("./route.js").Route} route */
export async function whyPage({ query: { namespace, pod } }) {
  if (!namespace || !pod) return empty("Which pod?", "Type namespace/pod in the field at the top.");
  const why = await getWhy(namespace, pod);
  return [
    heading(qualified(namespace, pod), verdict(why)),
    h("div.split", {},
      h("div.card.padded.stack", {}, answer(why.summary, why.remedy), tree(why.tree)),
      h("aside.stack", {}, h("h3", {}, "Decisions about it"), history(why.decisions, { namespace, pod }))),
  ];
}
