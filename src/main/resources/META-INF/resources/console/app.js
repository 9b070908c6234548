// Shows the page that the address names, and keeps it fresh.

import { ApiError, forgetAnswers, forgetCostly, get, isOutage, outage } from "./api.js";
import { publishHeightOfTop, showBar, showOutOfDate, showPace, showWarning } from "./bar.js";
import { decisionsPage } from "./decisions-page.js";
import { fixed, h, show } from "./dom.js";
import { onKey } from "./keyboard.js";
import { mapPage } from "./map-page.js";
import { empty } from "./parts.js";
import { queuesPage } from "./queues-page.js";
import { currentRoute, linkTo, linkWith, lowerCase } from "./route.js";
import { askForToken, isAskingForToken, whenSignedIn } from "./sign-in.js";
import { statusPage } from "./status-page.js";
import { followWithTooltip, hideTooltip } from "./tooltip.js";
import { usagePage } from "./usage-page.js";
import { whyPage } from "./why-page.js";
import { workloadsPage } from "./workloads-page.js";

/** @typedef {import("./route.js").Route} Route */

/** @type {Map<string, (route: Route) => Promise<import("./dom.js").Child>>} */
const PAGES = new Map(Object.entries({
  map: mapPage,
  queues: queuesPage,
  workloads: workloadsPage,
  decisions: decisionsPage,
  status: statusPage,
  usage: usagePage,
  why: whyPage,
}));
const REFRESH_MILLIS = 2000;
/** A page that is slow to make is made less often, to spare the planner and the browser. */
const REST_PER_WORK = 8;
const LONGEST_REST_MILLIS = 20_000;
const TYPING_MILLIS = 200;

const main = fixed("main");
/** What is on screen. In an outage that may not be what the address asks for. */
let shown = { route: /** @type {Route} */ ({ page: "", query: {} }), address: /** @type {string | null} */ (null), at: new Date() };
let turn = 0;
let paused = false;
let refreshTimer = 0;
let typingTimer = 0;

async function render() {
  const mine = ++turn;
  const began = performance.now();
  const route = currentRoute();
  const page = PAGES.get(route.page) ?? (async () => empty("There is no such page"));
  clearTimeout(refreshTimer);
  const [answer, content] = await Promise.allSettled([get("status"), page(route)]);
  if (mine !== turn) return;
  const status = answer.status === "fulfilled" ? answer.value : undefined;
  if (content.status === "fulfilled") showPage(route, content.value, location.hash);
  else showFailure(route, content.reason);
  const trouble = outage();
  if (trouble && shown.address !== null) showOutOfDate(trouble.failure, shown.at, shown.address !== location.hash);
  else showWarning(status);
  showBar(shown.route.page, status);
  showPace(paused, trouble);
  const rest = Math.min(LONGEST_REST_MILLIS, REST_PER_WORK * (performance.now() - began));
  refreshTimer = setTimeout(tick, Math.max(REFRESH_MILLIS, rest));
}

function tick() {
  if (!paused && !document.hidden && !isAskingForToken()) refresh();
}

function refresh() {
  forgetAnswers();
  render();
}

/**
 * @param {Route} route @param {import("./dom.js").Child} content
 * @param {string | null} address what the content shows; null for an error
 */
function showPage(route, content, address) {
  const { page, query } = shown.route;
  show(main, h("div", { "data-key": route.page }, content));
  document.title = `${main.querySelector("h1, h2")?.textContent} · Berth`;
  if (route.page !== page || route.query.continue !== query.continue || route.query.page !== query.page) scrollTo(0, 0);
  if (route.page !== page && page) main.focus({ preventScroll: true });
  if (address !== shown.address) {
    hideTooltip();
    main.querySelector("[data-stop][aria-current]")?.scrollIntoView({ block: "nearest" });
  }
  shown = { route, address, at: outage()?.asOf ?? new Date() };
}

/** An outage never takes a picture away. @param {Route} route @param {Error} failure */
function showFailure(route, failure) {
  const status = failure instanceof ApiError ? failure.status : -1;
  if (status < 0) reportError(failure);
  if (status === 401) {
    showPage(route, empty("Not signed in"), null);
    askForToken(failure.message);
  } else if (!isOutage(failure) || shown.address === null) {
    const title = status === 403 ? "You may not see this" : "This page cannot be shown";
    showPage(route, empty(title, failure.message), null);
  }
}

/** A filter is a control outside any form, whose name is a name in the query. @param {Event} event */
function onFilter({ target }) {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || target.form) return;
  const apply = () => {
    if (!target.isConnected) return;
    const route = currentRoute().page === shown.route.page ? currentRoute() : shown.route;
    location.replace(linkWith(route, { [target.name]: target.value.trim(), continue: "", page: "" }));
  };
  clearTimeout(typingTimer);
  if (target instanceof HTMLSelectElement) apply();
  else typingTimer = setTimeout(apply, TYPING_MILLIS);
}

/** A page's form puts its fields in the query, and has its question asked afresh. @param {Event} event */
function onSubmit(event) {
  event.preventDefault();
  const fields = [...new FormData(/** @type {HTMLFormElement} */ (event.target))];
  const link = linkWith(shown.route, Object.fromEntries(fields.map(([name, value]) => [name, `${value}`.trim()])));
  forgetCostly();
  if (link === location.hash) refresh();
  else location.assign(link);
}

/** @param {Event} event */
function onAsk(event) {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (fixed("#pod"));
  // A text that names no namespace is looked for in the one that is on screen.
  location.assign(linkTo("why", { name: field.value.trim(), namespace: lowerCase(shown.route.query.namespace) }));
  field.value = "";
  main.focus();
}

function onAddress() {
  if (currentRoute().page === shown.route.page) {
    render();
  } else {
    forgetCostly();
    refresh();
  }
}

addEventListener("hashchange", onAddress);
addEventListener("answered", render);
addEventListener("keydown", onKey);
addEventListener("pointerover", followWithTooltip);
addEventListener("focusin", followWithTooltip);
document.addEventListener("visibilitychange", tick);
main.addEventListener("input", onFilter);
main.addEventListener("submit", onSubmit);
fixed("#ask").addEventListener("submit", onAsk);
fixed("#help").addEventListener("click", () => /** @type {HTMLDialogElement} */ (fixed("#keys")).showModal());
fixed("#pause").addEventListener("click", () => {
  paused = !paused;
  showPace(paused, outage());
  tick();
});
publishHeightOfTop();
whenSignedIn(refresh);
render();
