// Builds elements. Text only ever becomes a text node, so nothing from a game or a note is markup.

/** @import { Child } from "./types.js" */

/**
 * @param {string} selector A tag and its classes, as in "li.card.attack".
 * @param {Child[]} children
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.className = classes.join(" ");
  element.append(...nodesOf(children));
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...nodesOf(children));
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === null || child === undefined || child === false || child === "") return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * Sets attributes for the style sheet to go by. One whose value is false or null is left out.
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | boolean | null | undefined>} marks
 */
export function marked(element, marks) {
  for (const [name, value] of Object.entries(marks)) {
    if (value) element.setAttribute(`data-${name}`, value === true ? "" : value);
  }
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, string>} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** @type {Map<string, string>} */
const shown = new Map();

/**
 * Fills an element anew if `basis` has changed, and gives the focus back to the same thing.
 * @param {string} id
 * @param {unknown} basis All that `build` depends on.
 * @param {() => Child} build
 * @returns {HTMLElement | undefined} The element, if it was filled anew.
 */
export function fill(id, basis, build) {
  const key = JSON.stringify([basis]);
  if (shown.get(id) === key) return;
  shown.set(id, key);
  const element = byId(id);
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const thing = focused?.getAttribute("data-thing");
  element.replaceChildren(...nodesOf(build()));
  const again = thing && element.querySelector(`[data-thing="${CSS.escape(thing)}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
  element.scrollTop = 0;
  return element;
}

/**
 * Scrolls only this box, so that what the selector finds in it can be seen.
 * @param {Element | null | undefined} box
 * @param {string} selector
 */
export function bringIntoView(box, selector) {
  const thing = box?.querySelector(selector)?.getBoundingClientRect();
  if (!box || !thing) return;
  const { left, width, bottom } = box.getBoundingClientRect();
  box.scrollLeft += thing.left + thing.width / 2 - left - width / 2;
  box.scrollTop += Math.max(thing.bottom + 12 - bottom, 0);
}

/**
 * @param {string} selector
 * @param {() => void} press
 * @param {Child[]} children
 */
export function button(selector, press, ...children) {
  const element = el(`button${selector}`, children);
  element.addEventListener("click", press);
  return element;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Turns an identifier such as "rest_site" or "IRONCLAD" into words.
 * @param {string | number | null | undefined} identifier
 */
export function words(identifier) {
  const plain = String(identifier ?? "").replaceAll("_", " ");
  return plain.charAt(0).toUpperCase() + plain.slice(1).toLowerCase();
}

/**
 * @param {Child} title
 * @param {Child} [aside]
 */
export function heading(title, aside) {
  return el("h2", el("span", title), el("span.aside", aside));
}
