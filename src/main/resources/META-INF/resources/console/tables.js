// Tables, and the links between their pages.

import { h } from "./dom.js";
import { ROWS } from "./lists.js";
import { amount } from "./quantities.js";
import { linkWith } from "./route.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./wire.js").Page<unknown>} Page */

const MOST_COLUMNS_ON_A_PHONE = 3;

/**
 * Where its columns do not fit, each row becomes a card whose cells carry their own headings.
 *
 * @param {string[]} columns those that start with # hold numbers @param {import("./dom.js").Child} rows
 */
export function table(columns, rows) {
  const names = columns.map((name) => name.replace("#", ""));
  const heads = columns.map((name, at) => h(name.startsWith("#") ? "th.number" : "th", { scope: "col" }, names[at]));
  const body = /** @type {HTMLTableSectionElement} */ (h("tbody", {}, rows));
  for (const { cells } of body.rows) {
    // From the right, since a row may leave its first cell to the row above.
    [...cells].forEach((cell, at) => cell.colSpan === 1 && cell.setAttribute("data-label", names.at(at - cells.length) ?? ""));
  }
  return h(columns.length > MOST_COLUMNS_ON_A_PHONE ? "div.card.table.folds" : "div.card.table", {},
    h("table", {}, h("thead", {}, h("tr", {}, heads)), body));
}

/** For a feed, whose pages begin after an item. @param {Route} route @param {Page} page */
export function feedPager(route, page) {
  return (page.continue || route.query.continue) && h("nav.pager", { "aria-label": "Paging" },
    h("span.quiet", {}, `${amount(page.items.length)} of ${amount(page.total)}`),
    route.query.continue && h("a", { href: linkWith(route, { continue: "" }) }, "Newest"),
    page.continue && h("a", { href: linkWith(route, { continue: page.continue }), rel: "next" }, "Older"));
}

/** @param {Route} route @param {Page & {number: number}} page */
export function numberedPager(route, { number, items, total }) {
  const before = (number - 1) * ROWS;
  /** @param {number} to @param {string} text @param {string} [rel] */
  const link = (to, text, rel) => h("a", { href: linkWith(route, { page: to > 1 ? `${to}` : "" }), rel, "data-key": text }, text);
  return total > ROWS && h("nav.pager", { "aria-label": "Paging" },
    h("span.quiet", {}, `${amount(before + 1)}–${amount(before + items.length)} of ${amount(total)}`),
    number > 2 && link(1, "First"),
    number > 1 && link(number - 1, "Previous", "prev"),
    before + items.length < total && link(number + 1, "Next", "next"));
}
