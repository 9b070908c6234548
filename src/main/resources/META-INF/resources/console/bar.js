// The top bar, and the notice under it.

import { fixed, h, show } from "./dom.js";
import { time } from "./parts.js";
import { linkTo } from "./route.js";
import { modeBadge, warningAbout } from "./status-page.js";

/** @typedef {import("./api.js").Outage} Outage */

/** @param {string} page the one on screen @param {import("./wire.js").Status | undefined} status */
export function showBar(page, status) {
  for (const link of document.querySelectorAll("#bar nav a")) {
    link.ariaCurrent = link.getAttribute("href") === linkTo(page) ? "page" : null;
  }
  show(fixed("#mode"), status && modeBadge(status));
}

/** @param {import("./wire.js").Status | undefined} status */
export function showWarning(status) {
  const warning = status && warningAbout(status);
  show(fixed("#notice"), warning && h("p.wait", {}, warning));
}

/** @param {Error} failure @param {Date} asOf @param {boolean} isOtherView than the address asks for */
export function showOutOfDate(failure, asOf, isOtherView) {
  show(fixed("#notice"), h("p.bad", {},
    h("strong", {}, isOtherView ? "That view cannot be opened, and this one is out of date" : "This page is out of date"),
    " (", time(asOf.toISOString()), "). ", failure.message));
}

/** @param {boolean} paused @param {Outage | undefined} outage */
export function showPace(paused, outage) {
  const button = fixed("#pause");
  const unanswered = outage?.failure.status === 0 ? "Offline" : "Retrying";
  button.textContent = button.dataset.state = paused ? "Paused" : outage ? unanswered : "Live";
}

/** Whatever else sticks or scrolls into view must clear the bar and the notice. */
export function publishHeightOfTop() {
  const parts = [fixed("#top"), fixed("#notice")];
  const observer = new ResizeObserver(() =>
    document.documentElement.style.setProperty("--top", `${Math.max(...parts.map((part) => part.offsetHeight))}px`));
  parts.forEach((part) => observer.observe(part));
}
