// Small pieces that the pages share.

import { h } from "./dom.js";
import { colourOf } from "./palette.js";
import { amount } from "./quantities.js";
import { linkTo, linkWith } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./route.js").Route} Route */

/** @type {Record<string, string>} */
const TONES = {
  Accepted: "good", Placed: "good", Running: "good", Starting: "good",
  Waiting: "wait", Partial: "wait", Warned: "wait", WouldEvict: "wait", WouldBeEvicted: "wait",
  Rejected: "bad", Evicted: "bad", Evicting: "bad", Marked: "bad",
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
  return h("input", { name, value, placeholder: label, "aria-label": label, autocomplete: "off", spellcheck: "false" });
}

/** @param {Route} route @param {string} name @param {string} unset @param {string[]} choices */
export function choiceFilter(route, name, unset, choices) {
  const chosen = route.query[name] ?? "";
  return h("select", { name, "aria-label": name },
    [...new Set(["", ...choices, chosen])].map((value) =>
      h("option", { value, selected: value === chosen }, value || unset)));
}

/** Rows without a value are left out. @param {Record<string, Child>} rows */
export function facts(rows) {
  return h("dl.facts", {}, Object.entries(rows).map(([name, value]) =>
    (value || value === 0) && [h("dt", {}, name), h("dd", {}, value)]));
}

/** @param {string[]} columns those that start with # hold numbers @param {Child} rows */
export function table(columns, rows) {
  const heads = columns.map((name) => h(name.startsWith("#") ? "th.number" : "th", { scope: "col" }, name.replace("#", "")));
  return h("div.card.scrolls", {}, h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows)));
}

/** @param {Route} route @param {import("./wire.js").Page<unknown>} page */
export function pager(route, page) {
  return (page.continue || route.query.continue) && h("nav.pager", { "aria-label": "Paging" },
    h("span.quiet", {}, `${amount(page.items.length)} of ${amount(page.total)}`),
    route.query.continue && h("a", { href: linkWith(route, { continue: "" }) }, "First page"),
    page.continue && h("a", { href: linkWith(route, { continue: page.continue }), rel: "next" }, "Next page"));
}

/** The detail beside a page. @param {string} closeLink @param {Child} title @param {Child[]} content */
export function detail(closeLink, title, ...content) {
  const name = h("h2", {}, title);
  return h("aside.stack", { "aria-label": "Detail", tabindex: -1, "data-key": name.textContent },
    h("header", {}, name, h("a.close", { href: closeLink, "aria-label": "Close the detail" }, "×")),
    content);
}
