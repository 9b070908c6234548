// Kubernetes quantities as numbers, and numbers as people read them.

/** @typedef {Record<string, string>} Quantities by resource name */

/** @type {Record<string, number>} */
const SUFFIXES = {
  m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18,
  Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50, Ei: 2 ** 60,
};
const BYTE_UNITS = ["Ei", "Pi", "Ti", "Gi", "Mi", "Ki"];
const PLAIN = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const ROUNDED = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

/** @param {Quantities | undefined} quantities @param {string} resource */
export function amountOf(quantities, resource) {
  if (!quantities || !Object.hasOwn(quantities, resource)) return 0;
  const quantity = quantities[resource];
  return parseFloat(quantity) * (SUFFIXES[quantity.replace(/^[-\d.]+/, "")] ?? 1);
}

/** @param {number} value @param {string} [resource] */
export function amount(value, resource = "") {
  const isBytes = /^(memory|ephemeral-storage|hugepages-.*)$/.test(resource);
  const unit = isBytes && BYTE_UNITS.find((each) => value >= SUFFIXES[each]);
  return unit ? ROUNDED.format(value / SUFFIXES[unit]) + unit : PLAIN.format(value);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** As in `5m30s`. @param {number} seconds */
export function duration(seconds) {
  const [minutes, rest] = [Math.floor(seconds / 60), seconds % 60];
  return (minutes > 0 ? `${minutes}m` : "") + (rest > 0 || minutes === 0 ? `${rest}s` : "");
}

/** As in `12.5h`, or under an hour `5m30s`. @param {number} seconds */
export function hours(seconds) {
  return seconds < 3600 ? duration(seconds) : `${ROUNDED.format(seconds / 3600)}h`;
}

/** A share from 0 to 100. @param {number} part @param {number} whole */
export function percent(part, whole) {
  return whole > 0 ? Math.min(100, Math.max(0, (100 * part) / whole)) : 0;
}

/** Scarce things first: devices, then cpu and memory, then the rest. @param {Iterable<string>} names */
export function inOrder(names) {
  /** @param {string} name */
  const place = (name) => [/gpu$/, /\//, /^cpu$/, /^memory$/, /^/].findIndex((kind) => kind.test(name));
  return [...new Set(names)].sort((a, b) => place(a) - place(b) || a.localeCompare(b));
}

/** The resources in any of these, without the count of pods. @param {(Quantities | undefined)[]} all */
export function resourcesIn(all) {
  return inOrder(all.flatMap((each) => Object.keys(each ?? {}))).filter((name) => name !== "pods");
}

/** As in `2 nvidia.com/gpu, 8 cpu`. @param {Quantities | undefined} quantities */
export function listed(quantities) {
  return resourcesIn([quantities])
    .map((resource) => `${amount(amountOf(quantities, resource), resource)} ${resource}`)
    .join(", ");
}
