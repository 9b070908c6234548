// Why a pod or a workload waits, runs where it does, or was evicted.

import { get } from "./api.js";
import { h } from "./dom.js";
import { badge, empty, heading, qualified, time } from "./parts.js";
import { linkTo } from "./route.js";
import { history, remedy, tree } from "./tree.js";

const FORMS = "The field at the top takes research/train, research/job/train or pod research/train-0. Without a namespace it looks in that of the page's filter, else in default.";

/** @param {string} namespace @param {string} pod @returns {Promise<import("./wire.js").Why>} */
export function getWhy(namespace, pod) {
  return get(`namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(pod)}/why`);
}

/** @param {import("./wire.js").Why} why */
export function verdict(why) {
  return h("span.badges", {}, badge(why.state), why.reason && badge(why.reason, "quiet"));
}

/** @param {{expectedStart?: string}} waiting */
export function expectedStart({ expectedStart: start }) {
  return ["Expected start: ", start ? time(start) : "unknown"];
}

/** The cause, then what to do about it, then the detail. @param {import("./wire.js").Why} why */
export function explanation(why) {
  const cause = why.cause ?? why.summary;
  return [
    h("p.answer.cause", {}, cause),
    remedy(why),
    why.expectedStartNote && h("p.start", {}, expectedStart(why), ". ", why.expectedStartNote),
    (why.summary !== cause || why.tree) && h("h3", {}, "Detail"),
    why.summary !== cause && h("p.summary", {}, why.summary),
    tree(why.tree),
  ];
}

/** The address names a pod, or has a text as it was typed. @param {import("./route.js").Route} route */
export async function whyPage({ query: { namespace, pod, name } }) {
  if (name) return typedPage(name, namespace);
  if (!namespace || !pod) return empty("Why what?", FORMS);
  return page(qualified(namespace, pod), await getWhy(namespace, pod));
}

/** @param {string} typed @param {string | undefined} usualNamespace */
async function typedPage(typed, usualNamespace) {
  /** @type {import("./wire.js").WhyAnswer | {refusal: string}} */
  const answer = await get("why", { name: typed, namespace: usualNamespace })
    .catch((failure) => (failure.status === 400 ? { refusal: failure.message } : Promise.reject(failure)));
  if ("refusal" in answer) return empty(answer.refusal, FORMS);
  const { namespace, name, message, suggestion, why } = answer;
  if (why) return page(qualified(namespace, name), why, message);
  return [
    heading(qualified(namespace, name), badge(answer.found ? "No pods" : "Unknown")),
    h("div.card.padded.stack", {},
      h("p.answer", {}, message),
      suggestion && h("a", { href: linkTo("why", { name: suggestion }) }, `Ask about ${suggestion}`),
      !answer.found && h("p.quiet", {}, FORMS)),
  ];
}

/** @param {import("./dom.js").Child} title @param {import("./wire.js").Why} why @param {string} [footnote] */
function page(title, why, footnote) {
  const { namespace, pod } = why;
  return [
    heading(title, verdict(why)),
    h("div.split", {},
      h("div.card.padded.stack", {}, explanation(why)),
      h("aside.stack", {},
        footnote && h("p", {}, footnote),
        h("h3", {}, "Decisions about the pod"),
        history(why.decisions, { namespace, pod }))),
  ];
}
