// The health of the replica that serves the console.

import { get } from "./api.js";
import { h } from "./dom.js";
import { badge, facts, heading, nodeLink, podLink, problemNote, time } from "./parts.js";
import { amount, listed } from "./quantities.js";
import { table } from "./tables.js";

/** @typedef {import("./wire.js").Status} Status */

/** @param {Status} status */
export function modeBadge({ leader, ready, mode }) {
  if (!leader.self) return badge("Standby", "wait");
  if (!ready) return badge("Starting", "wait");
  return mode && badge(mode, mode === "Enforce" ? "quiet" : "wait");
}

/** What every page should say about this replica, if anything. @param {Status} status */
export function warningAbout({ leader, ready, watches }) {
  const behind = watches.filter(({ current }) => !current).map(({ kind }) => kind);
  if (!leader.self) return `This replica is a standby. ${leader.identity ? `The leader is ${leader.identity}.` : "No leader is known."}`;
  if (!ready) return "Berth is still reading the cluster.";
  return behind.length > 0 && `No eviction begins while a watch is behind: ${behind.join(", ")}.`;
}

export async function statusPage() {
  /** @type {Status} */
  const status = await get("status");
  const { counts, leader, watches } = status;
  return [
    heading("Status", `Berth ${status.version}`),
    h("div.stack", {},
      counts && h("div.counts", {}, Object.entries({
        Nodes: counts.nodes,
        "Running pods": counts.runningPods,
        "Waiting pods": counts.waitingPods,
        "Pods with a hold": counts.heldPods,
        "Placements so far": counts.placements,
        "Evictions so far": counts.evictions,
      }).map(([name, count]) => h("div.card.padded", {}, h("h3", {}, name), h("strong", {}, amount(count))))),
      h("div.card.padded", {}, facts({
        Leader: leader.self ? (leader.identity ?? "This replica") : (leader.identity ?? "Unknown"),
        "Eviction mode": status.mode,
        Policy: problemNote(status.policyProblem, "Its last valid spec, or else the defaults, stay in force"),
        Records: status.recordProblems?.map((problem) => h("div", {}, badge("Not kept", "bad"), " ", problem)),
        Capacity: listed(status.capacity),
        "Last placement": counts && last(status.lastPlacement),
        "Last hold": counts && last(status.lastHold),
        "Last eviction": counts && last(status.lastEviction),
      })),
      watches.length > 0 && table(["Watch", "#Last heard"], watches.map(({ kind, current, lagSeconds }) =>
        h("tr", {},
          h("td.name", {}, current ? badge("Current", "good") : badge("Behind", "bad"), " ", kind),
          h("td.number", {}, `${lagSeconds.toFixed(1)} s ago`))))),
  ];
}

/** @param {import("./wire.js").Last | undefined} event */
function last(event) {
  if (!event) return "None yet";
  const { at, namespace, pod, queue, node } = event;
  return [time(at), ", ", namespace && pod ? podLink(namespace, pod) : `a pod of ${queue}`, node && [" on ", nodeLink(node)]];
}
