// Shows the label of the map's node, or the part of a plot, that is under the pointer or has the focus.

import { fixed } from "./dom.js";

const GAP = 8;
const tip = fixed("#tip");

/** @param {Event} event */
export function followWithTooltip({ target }) {
  const node = target instanceof Element && target.closest(".node, [data-tip]");
  tip.hidden = !node;
  if (!node) return;
  tip.textContent = node.getAttribute("data-tip") ?? node.getAttribute("aria-label");
  const box = node.getBoundingClientRect();
  const fitsBelow = box.bottom + GAP + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(GAP, Math.min(box.left, innerWidth - tip.offsetWidth - 3 * GAP))}px`;
  tip.style.top = `${fitsBelow ? box.bottom + GAP : box.top - GAP - tip.offsetHeight}px`;
}

export function hideTooltip() {
  tip.hidden = true;
}
