// Usage over time against the guarantee. Each column is an hour's or a day's average.

import { h } from "./dom.js";
import { amount, percent } from "./quantities.js";

/** @typedef {import("./wire.js").UsagePoint} UsagePoint */
/** @typedef {{from: number, to: number, entitled: number, borrowed: number, guaranteed: number}} Column */

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const LONGEST_BY_THE_HOUR = 10 * DAY;
const MOST_TICKS = 5;
const TICK_STEPS = [1 / 60, 5 / 60, 0.25, 1, 3, 6, 12, 24, 48, 7 * 24, 14 * 24, 28 * 24, 91 * 24, 182 * 24].map((hours) => hours * HOUR);
const DATE = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

/** As in `2026-12-01 09:00`. @param {string | number} time */
export function inUtc(time) {
  return new Date(time).toISOString().slice(0, 16).replace("T", " ");
}

/** Three digits or more, and a little is never shown as nothing. @param {number} value */
export function figure(value) {
  return value > 0 && value < 0.005 ? "<0.01" : amount(Number(value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2)));
}

/** @param {import("./wire.js").UsageAnswer} answer @param {import("./wire.js").UsageOfResource} resource @param {string} colour */
export function usagePlot({ since, until, gaps }, { resource, unit, total, series }, colour) {
  const to = Date.parse(until);
  const points = series.map((point, at) => (at === 0 ? withoutLeadingGap(point, gaps[0]) : point));
  // A new install has little to show, so of the gap before its first point only the end is drawn.
  const first = Date.parse(points[0]?.since ?? since);
  const from = Math.max(Date.parse(since), first - (to - first) / 4);
  const byDay = to - from > LONGEST_BY_THE_HOUR;
  const columns = [...Map.groupBy(points, (point) => (byDay ? point.since.slice(0, 10) : point.since)).values()].map(columnOf);
  const levels = levelsUpTo(Math.max(...columns.flatMap((it) => [it.entitled + it.borrowed, it.guaranteed])));
  /** @param {number} value */
  const up = (value) => `${percent(value, levels[levels.length - 1])}%`;
  /** @param {number} time */
  const across = (time) => percent(time - from, to - from);
  /** @param {number} start @param {number} end */
  const stretch = (start, end) => `left: ${across(start)}%; right: ${100 - across(end)}%`;
  const hasGuarantee = (total.guaranteed ?? 0) > 0;
  const title = `Average ${resource}${unit === "GiB-hours" ? " in GiB" : ""}`;
  return h("div.card.padded.plot", { style: `--queue: ${colour}` },
    h("div.legend", {},
      h("h2", {}, title),
      h("span", {}, h("span.swatch.within"), "Entitled"),
      h("span", {}, h("span.swatch.borrowed"), "Borrowed"),
      hasGuarantee && h("span", {}, h("span.level"), "Guarantee"),
      gaps.length > 0 && h("span", {}, h("span.swatch.gap"), "Not measured")),
    h("div.area", { role: "img", "aria-label": `${title} over time. The table has the totals.` },
      levels.map((level) => h("div.rule", { style: `bottom: ${up(level)}` }, h("span", {}, amount(level)))),
      gaps.map((gap) => h("div.gap", {
        style: stretch(Date.parse(gap.since), Date.parse(gap.until)),
        "data-tip": `Not measured\n${inUtc(gap.since)} to ${inUtc(gap.until)} UTC`,
      })),
      columns.map((column) => h("div.column", { style: stretch(column.from, column.to), "data-tip": describe(column, hasGuarantee) },
        h("span.within", { style: `height: ${up(column.entitled)}` }),
        h("span.borrowed", { style: `height: ${up(column.borrowed)}` }),
        hasGuarantee && h("span.level", { style: `bottom: ${up(column.guaranteed)}` }))),
      ticksIn(from, to).map((tick) =>
        h("span.tick", { style: `left: ${across(tick)}%` }, tick % DAY === 0 ? DATE.format(tick) : inUtc(tick).slice(-5)))));
}

/**
 * Nothing is counted before Berth was installed, so that time must not lower the first average.
 *
 * @param {UsagePoint} point @param {{since: string, until: string} | undefined} gap
 */
function withoutLeadingGap(point, gap) {
  return gap && gap.since < point.since && point.since < gap.until && gap.until < point.until ? { ...point, since: gap.until } : point;
}

/** @param {UsagePoint[]} points in order of time @returns {Column} */
function columnOf(points) {
  const [from, to] = [Date.parse(points[0].since), Date.parse(points[points.length - 1].until)];
  /** @param {"entitled" | "borrowed" | "guaranteed"} name */
  const average = (name) => (points.reduce((sum, { hours }) => sum + (hours[name] ?? 0), 0) * HOUR) / Math.max(1000, to - from);
  return { from, to, entitled: average("entitled"), borrowed: average("borrowed"), guaranteed: average("guaranteed") };
}

/** @param {Column} column @param {boolean} hasGuarantee */
function describe({ from, to, entitled, borrowed, guaranteed }, hasGuarantee) {
  return `${inUtc(from)} to ${inUtc(to)} UTC\n${figure(entitled)} entitled, ${figure(borrowed)} borrowed${hasGuarantee ? `, ${figure(guaranteed)} guaranteed` : ""}`;
}

/** Round numbers from zero to just above the peak. @param {number} peak */
function levelsUpTo(peak) {
  const least = Math.max(peak, 0.01) / 4;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return Array.from({ length: Math.floor(Math.max(peak, 0) / step + 1e-6) + 2 }, (_, at) => at * step);
}

/** @param {number} from @param {number} to */
function ticksIn(from, to) {
  const step = TICK_STEPS.find((each) => (to - from) / each <= MOST_TICKS) ?? 364 * DAY;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
}
