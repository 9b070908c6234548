// Shows the page that the address names, and keeps it fresh.

import { ApiError, forgetAnswers, get } from "./api.js";
import { decisionsPage } from "./decisions-page.js";
import { fixed, h, show } from "./dom.js";
import { onKey } from "./keyboard.js";
import { mapPage } from "./map-page.js";
import { empty } from "./parts.js";
import { queuesPage } from "./queues-page.js";
import { currentRoute, linkTo, linkWith } from "./route.js";
import { askForToken, isAskingForToken, whenSignedIn } from "./sign-in.js";
import { modeBadge, statusPage, warningAbout } from "./status-page.js";
import { followWithTooltip, hideTooltip } from "./tooltip.js";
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
  why: whyPage,
}));
const REFRESH_MILLIS = 2000;
/** A page that is slow to make is made less often, to spare the planner and the browser. */
const REST_PER_WORK = 8;
const LONGEST_REST_MILLIS = 20_000;
const TYPING_MILLIS = 200;

const main = fixed("main");
let shown = { page: "", part: "", address: /** @type {string | null} */ (null) };
let turn = 0;
let paused = false;
let offline = false;
let refreshTimer = 0;
let typingTimer = 0;

async function render() {
  const mine = ++turn;
  const began = performance.now();
  const route = currentRoute();
  const page = PAGES.get(route.page) ?? (async () => empty("There is no such page"));
  clearTimeout(refreshTimer);
  const [status, content] = await Promise.allSettled([get("status"), page(route)]);
  if (mine !== turn) return;
  offline = status.status === "rejected" && status.reason.status === 0;
  showBar(route, status.status === "fulfilled" ? status.value : undefined);
  if (content.status === "fulfilled") showPage(route, content.value, location.hash);
  else showFailure(route, content.reason);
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

/** @param {Route} route @param {import("./wire.js").Status | undefined} status */
function showBar(route, status) {
  for (const link of document.querySelectorAll("#bar nav a")) {
    link.ariaCurrent = link.getAttribute("href") === linkTo(route.page) ? "page" : null;
  }
  const warning = status && warningAbout(status);
  show(fixed("#mode"), status && modeBadge(status));
  show(fixed("#notice"), warning && h("p.wait", {}, warning));
  showPace();
}

function showPace() {
  const button = fixed("#pause");
  button.textContent = button.dataset.state = paused ? "Paused" : offline ? "Offline" : "Live";
}

/**
 * @param {Route} route @param {import("./dom.js").Child} content
 * @param {string | null} address what the content shows; null for an error
 */
function showPage(route, content, address) {
  const part = route.query.continue ?? "";
  show(main, h("div", { "data-key": route.page }, content));
  document.title = `${main.querySelector("h1, h2")?.textContent} · Berth`;
  if (route.page !== shown.page || part !== shown.part) scrollTo(0, 0);
  if (route.page !== shown.page && shown.page) main.focus({ preventScroll: true });
  if (address !== shown.address) {
    hideTooltip();
    main.querySelector("[data-stop][aria-current]")?.scrollIntoView({ block: "nearest" });
  }
  shown = { page: route.page, part, address };
}

/** @param {Route} route @param {Error} failure */
function showFailure(route, failure) {
  const status = failure instanceof ApiError ? failure.status : -1;
  if (status < 0) reportError(failure);
  if (status === 401) {
    showPage(route, empty("Not signed in"), null);
    askForToken(failure.message);
  } else if (shown.address === location.hash && status !== 403) {
    show(fixed("#notice"), h("p.bad", {}, `This page is out of date. ${failure.message}`));
  } else {
    const title = status === 403 ? "You may not see this" : "This page cannot be shown";
    showPage(route, empty(title, failure.message), null);
  }
}

/** A filter is a control whose name is a name in the query. @param {Event} event */
function onFilter({ target }) {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  const apply = () => {
    if (!target.isConnected) return;
    location.replace(linkWith(currentRoute(), { [target.name]: target.value.trim(), continue: "" }));
  };
  clearTimeout(typingTimer);
  if (target instanceof HTMLSelectElement) apply();
  else typingTimer = setTimeout(apply, TYPING_MILLIS);
}

/** @param {Event} event */
function onAsk(event) {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (fixed("#pod"));
  const [first, ...rest] = field.value.split("/").map((part) => part.trim());
  const [namespace, pod] = rest.length > 0 ? [first, rest.join("/")] : ["default", first];
  location.assign(linkTo("why", { namespace, pod }));
  field.value = "";
  main.focus();
}

addEventListener("hashchange", () => (currentRoute().page === shown.page ? render() : refresh()));
addEventListener("keydown", onKey);
addEventListener("pointerover", followWithTooltip);
addEventListener("focusin", followWithTooltip);
document.addEventListener("visibilitychange", tick);
main.addEventListener("input", onFilter);
fixed("#ask").addEventListener("submit", onAsk);
fixed("#help").addEventListener("click", () => /** @type {HTMLDialogElement} */ (fixed("#keys")).showModal());
fixed("#pause").addEventListener("click", () => {
  paused = !paused;
  showPace();
  tick();
});
whenSignedIn(refresh);
render();
