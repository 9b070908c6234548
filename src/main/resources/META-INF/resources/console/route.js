// The address holds all that a page shows, so every view can be linked to: #/page?name=value

/** @typedef {Record<string, string | undefined>} Query */
/** @typedef {{page: string, query: Query}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [, page, query] = /** @type {string[]} */ (/^#?\/?([^?]*)\??(.*)$/s.exec(location.hash));
  return { page: page || "map", query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {Query} query empty values are left out */
export function queryString(query) {
  const given = /** @type {string[][]} */ (Object.entries(query).filter(([, value]) => value));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** @param {string} page @param {Query} [query] */
export function linkTo(page, query = {}) {
  return `#/${page}${queryString(query)}`;
}

/** Kubernetes' names have no capitals, but phones and people type them. @param {string | undefined} name */
export function lowerCase(name) {
  return name?.toLowerCase() ?? "";
}

/** The same page, with some of its query changed. @param {Route} route @param {Query} changes */
export function linkWith(route, changes) {
  return linkTo(route.page, { ...route.query, ...changes });
}
