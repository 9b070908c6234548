// Shortcuts, and moving among a page's rows or nodes: the links marked data-stop.

import { fixed } from "./dom.js";

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  "/": () => fixed("#pod").focus(),
  "?": () => fixed("#help").click(),
  p: () => fixed("#pause").click(),
  f: () => focus(document.querySelector("main input, main select")),
  d: () => focus(document.querySelector("aside")),
  j: () => step(1),
  k: () => step(-1),
  Escape: closeDetail,
};

/** Keys that keep their usual meaning unless a stop has the focus. @type {Record<string, (from: Element) => void>} */
const MOVES = {
  ArrowRight: () => step(1),
  ArrowLeft: () => step(-1),
  ArrowDown: (from) => focus(nearest(from, 1)),
  ArrowUp: (from) => focus(nearest(from, -1)),
  Home: () => focus(stops().at(0)),
  End: () => focus(stops().at(-1)),
  PageDown: (from) => leap(from, 1),
  PageUp: (from) => leap(from, -1),
};

const ROWS_IN_A_LEAP = 10;

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const from = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || from.closest("dialog")) return;
  if (from.matches("input, select")) {
    if (event.key === "Escape") fixed("main").focus();
    return;
  }
  const page = /^[1-9]$/.test(event.key) && document.querySelector(`#bar nav a:nth-child(${event.key})`);
  if (page instanceof HTMLElement) page.click();
  else if (event.key in SHORTCUTS) SHORTCUTS[event.key]();
  else if (event.key in MOVES && from.matches("[data-stop]")) MOVES[event.key](from);
  else return;
  event.preventDefault();
}

function stops() {
  return [...document.querySelectorAll("main [data-stop]")];
}

/** @param {Element | null | undefined} element */
function focus(element) {
  if (element instanceof HTMLElement) element.focus();
}

/** @param {number} distance */
function step(distance) {
  const all = stops();
  const at = all.findIndex((stop) => stop === document.activeElement);
  if (at < 0) focus(all.find((stop) => stop.hasAttribute("aria-current")) ?? all[0]);
  else focus(all[Math.max(0, Math.min(all.length - 1, at + distance))]);
}

/** To the next rack, or some rows on. @param {Element} from @param {number} direction */
function leap(from, direction) {
  const racks = [...document.querySelectorAll(".rack")];
  const at = racks.findIndex((rack) => rack.contains(from));
  if (at < 0) step(direction * ROWS_IN_A_LEAP);
  else focus(racks[at + direction]?.querySelector("[data-stop]"));
}

/** The stop that looks closest below or above. @param {Element} from @param {number} direction */
function nearest(from, direction) {
  const origin = from.getBoundingClientRect();
  let best;
  let shortest = Infinity;
  for (const stop of stops()) {
    const box = stop.getBoundingClientRect();
    const ahead = (box.top - origin.top) * direction;
    const distance = ahead + 3 * Math.abs(box.left - origin.left);
    if (ahead > 1 && distance < shortest) [best, shortest] = [stop, distance];
  }
  return best;
}

function closeDetail() {
  const close = document.querySelector("aside .close");
  if (!(close instanceof HTMLElement)) return;
  focus(document.querySelector("[data-stop][aria-current]"));
  close.click();
}
