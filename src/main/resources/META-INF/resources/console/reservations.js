// The bookings of the queues that are shown, the invalid ones first and then the soonest.

import { h } from "./dom.js";
import { badge, problemNote, queueName, time } from "./parts.js";
import { amount, listed } from "./quantities.js";
import { table } from "./tables.js";

/** @typedef {import("./wire.js").ReservationItem} ReservationItem */

const COLUMNS = ["Reservation", "Queue", "Window", "Booked", "Usage", "Held", "#Waiting"];
const MOST_SHOWN = 100;
/** @type {Record<string, string>} */
const TONES = { Open: "good", Clearing: "wait", Refused: "bad", Invalid: "bad" };

/** @param {ReservationItem[]} all @param {string} find part of a queue's name */
export function reservationList(all, find) {
  const live = all
    .filter(({ queue, opens, problem }) => (opens || problem) && queue.toLowerCase().includes(find))
    .sort((a, b) => placeOf(a) - placeOf(b));
  return live.length > 0 && h("section.reservations.stack", {},
    h("h2", {}, "Reservations"),
    table(COLUMNS, live.slice(0, MOST_SHOWN).map(row)),
    live.length > MOST_SHOWN && h("p.quiet", {}, `These are the next ${MOST_SHOWN} of ${amount(live.length)}.`));
}

/** @param {ReservationItem} reservation */
function placeOf({ opens, problem }) {
  return problem || !opens ? 0 : Date.parse(opens);
}

/** @param {ReservationItem} reservation */
function row({ name, queue, partition, phase, refusal, problem, booked, opens, closes, every, usage, held, waitingPods }) {
  return h("tr", { "data-key": name },
    h("td.name", {}, name, " ", badge(phase, TONES[phase] ?? "quiet"), refusal && h("small", {}, refusal),
      problemNote(problem, phase === "Invalid" ? "It books nothing" : "The last valid spec stays in force")),
    h("td", {}, queue ? queueName(queue) : "–", partition && h("small", {}, `in ${partition}`)),
    h("td", {}, opens && closes ? [time(opens), " to ", time(closes)] : "–", every && h("small", {}, `every ${every}`)),
    [booked, usage, held].map((amounts) => h("td", {}, listed(amounts) || "–")),
    h("td.number", {}, amount(waitingPods)));
}
