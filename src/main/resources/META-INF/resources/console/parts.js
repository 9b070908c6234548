// Small pieces that the pages share.

import { h } from "./dom.js";
import { colourOf } from "./palette.js";
import { linkTo, lowerCase } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./route.js").Route} Route */

/** @type {Record<string, string>} */
const TONES = {
  Accepted: "good", Placed: "good", Running: "good", Starting: "good",
  Waiting: "wait", Partial: "wait", Warned: "wait", WouldEvict: "wait", WouldBeEvicted: "wait",
  Rejected: "bad", Evicted: "bad", Evicting: "bad", Marked: "bad", Invalid: "bad",
};
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** @param {string} state */
export function toneOf(state) {
  return TONES[state] ?? "quiet";
}

/** @param {string} text @param {string} [tone] */
export function badge(text, tone = toneOf(text)) {
  return h(`span.badge.${tone}`, {}, text);
}

/** @param {string} background */
export function swatch(background) {
  return h("span.swatch", { style: `background: ${background}` });
}

/** @param {string} queue */
export function queueName(queue) {
  return h("span.queue", {}, swatch(colourOf(queue)), queue);
}

/** @param {string | undefined} namespace @param {string} name */
export function qualified(namespace, name) {
  return [namespace && h("span.quiet", {}, `${namespace}/`), name];
}

/** @param {string} namespace @param {string} pod */
export function podLink(namespace, pod) {
  return h("a", { href: linkTo("why", { namespace, pod }) }, qualified(namespace, pod));
}

/** @param {string} node */
export function nodeLink(node) {
  return h("a", { href: linkTo("map", { node }) }, node);
}

/** The pod or gang on the other side of an eviction or a hold. @param {import("./wire.js").Counterpart} party */
export function counterpart({ kind, namespace, name, queue }) {
  const gang = namespace && h("a", { href: linkTo("decisions", { namespace, workload: name }) }, qualified(namespace, name));
  return [`${kind} `, !namespace ? name : kind === "pod" ? podLink(namespace, name) : gang, " of ", queueName(queue)];
}

/** @param {string} instant in RFC 3339 */
export function time(instant) {
  const date = new Date(instant);
  const day = date.toDateString() === new Date().toDateString() ? "" : `${DAY.format(date)} `;
  return h("time", { datetime: instant, title: instant }, day + TIME.format(date));
}

/** @param {string} title @param {Child} [advice] */
export function empty(title, advice) {
  return h("div.card.empty", {}, h("h2", {}, title), advice && h("p", {}, advice));
}

/** @param {Child} title @param {Child} summary @param {Child[]} filters */
export function heading(title, summary, ...filters) {
  return h("div.heading", {}, h("h1", {}, title), h("span.quiet", {}, summary), h("div.filters", {}, filters));
}

/** @param {Route} route @param {string} name @param {string} label */
export function textFilter(route, name, label) {
  const value = route.query[name] ?? "";
  return textInput({ name, value, placeholder: label, "aria-label": label });
}

/** @param {import("./dom.js").Attributes} attributes */
export function textInput(attributes) {
  return h("input", { ...attributes, autocomplete: "off", autocapitalize: "none", spellcheck: "false" });
}

/** @param {Route} route @param {string} name @param {string} unset @param {string[]} choices */
export function choiceFilter(route, name, unset, choices) {
  return h("select", { name, "aria-label": name }, options(["", ...choices], route.query[name] ?? "", (value) => value || unset));
}

/** A parent stands for all the queues under it. @param {Route} route @param {import("./lists.js").TreeQueue[]} queues */
export function queueFilter(route, queues) {
  const depths = new Map(queues.filter(({ state }) => state !== "Invalid").map(({ name, depth }) => [name, depth]));
  return h("select", { name: "queue", "aria-label": "queue" }, options(["", ...depths.keys()], lowerCase(route.query.queue),
    (name) => (name ? "\u2003".repeat(depths.get(name) ?? 0) + name : "All queues")));
}

/** The chosen value is among them, even if the address made it up. @param {string[]} values @param {string} chosen @param {(value: string) => string} labelOf */
export function options(values, chosen, labelOf) {
  return [...new Set([...values, chosen])].map((value) => h("option", { value, selected: value === chosen }, labelOf(value)));
}

/** What is wrong with an object's spec. @param {string | undefined} problem @param {string} consequence */
export function problemNote(problem, consequence) {
  return problem && h("p.bad.problem", {}, `Invalid spec: ${problem}. ${consequence}.`);
}

/** Rows without a value are left out. @param {Record<string, Child>} rows */
export function facts(rows) {
  return h("dl.facts", {}, Object.entries(rows).map(([name, value]) =>
    (value || value === 0) && [h("dt", {}, name), h("dd", {}, value)]));
}

/** The detail beside a page. @param {string} closeLink @param {Child} title @param {Child[]} content */
export function detail(closeLink, title, ...content) {
  const name = h("h2", {}, title);
  return h("aside.detail.stack", { "aria-label": "Detail", tabindex: -1, "data-key": name.textContent },
    h("header", {}, name, h("a.close", { href: closeLink, "aria-label": "Close the detail" }, "×")),
    content);
}
