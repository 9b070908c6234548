// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | number | false | null | undefined | any[]} Child lists may nest */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @param {string} selector a tag and its classes, as in `span.badge.bad`
 * @param {Attributes} [attributes] those that are false or missing are left out
 * @param {Child[]} children
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) assign(element, name, value === true ? "" : `${value}`);
  }
  append(element, children);
  return element;
}

/** @param {Element} parent @param {Child} child */
function append(parent, child) {
  if (Array.isArray(child)) child.forEach((each) => append(parent, each));
  else if (child instanceof Node) parent.append(child);
  else if (child || child === 0) parent.append(`${child}`);
}

/** @param {HTMLElement} element @param {string} name @param {string} value */
function assign(element, name, value) {
  // The content policy forbids the style attribute, but not the object behind it.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}

/**
 * Gives the parent these children, keeping the elements that it has, and with them the focus,
 * the scroll position and selected text. Elements are matched by `data-key`, else by position.
 *
 * @param {Element} parent @param {Child[]} children
 */
export function show(parent, ...children) {
  patchChildren(parent, h("div", {}, children));
}

/** @param {Element} parent @param {Element} model */
function patchChildren(parent, model) {
  const present = byKey(parent);
  const wanted = byKey(model);
  for (const [key, child] of present) {
    if (!wanted.has(key)) child.remove();
  }
  let next = parent.firstChild;
  for (const [key, child] of wanted) {
    const kept = present.get(key);
    if (kept && !kept.isEqualNode(child)) patch(kept, child);
    if (kept && kept === next) next = kept.nextSibling;
    else parent.insertBefore(kept ?? child, next);
  }
}

/** @param {Element} parent */
function byKey(parent) {
  /** @type {Map<string, ChildNode>} */
  const children = new Map();
  parent.childNodes.forEach((child, position) => {
    const own = child instanceof Element ? child.getAttribute("data-key") : null;
    const unique = own !== null && !children.has(`${child.nodeName}=${own}`);
    children.set(unique ? `${child.nodeName}=${own}` : `${child.nodeName}@${position}`, child);
  });
  return children;
}

/** @param {Node} node @param {Node} model */
function patch(node, model) {
  if (!(node instanceof HTMLElement && model instanceof HTMLElement)) {
    node.textContent = model.textContent;
    return;
  }
  // What the reader has folded or unfolded stays so.
  if (node instanceof HTMLDetailsElement) model.toggleAttribute("open", node.open);
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) assign(node, name, value);
  }
  const value = "value" in model ? model.value : undefined;
  patchChildren(node, model);
  // A filter's text runs ahead of the address as it is typed. A form's is sent whole.
  if (node.matches("input:not(:focus), form input, select")) Object.assign(node, { value });
}

/** An element of the page's fixed frame. @param {string} selector */
export function fixed(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}
