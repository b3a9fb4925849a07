// One tooltip, for whatever is under the pointer or has the focus.

import { byId, el, styled } from "./dom.js";

/** @import { Child } from "./types.js" */

const MARGIN = 8;
/** @type {WeakMap<Element, () => Child>} */
const contents = new WeakMap();
/** @type {Element | null} */
let owner = null;
/** @type {{x: number, y: number} | null} Null while the keyboard is in use. */
let pointer = null;

/**
 * Gives an element a tooltip, and lets the keyboard reach it.
 * @param {HTMLElement} element
 * @param {string} thing Tells which element takes its place when the page is drawn again.
 * @param {() => Child} build
 */
export function withTip(element, thing, build) {
  element.tabIndex = 0;
  element.dataset.thing = thing;
  contents.set(element, build);
  return element;
}

/** @param {EventTarget | null} target */
function show(target) {
  const tip = byId("tip");
  const next = target instanceof Element ? target.closest("[data-thing]") : null;
  const build = next && contents.get(next);
  owner?.removeAttribute("aria-describedby");
  owner = build ? next : null;
  tip.hidden = !owner;
  if (!owner || !build) return;
  owner.setAttribute("aria-describedby", "tip");
  tip.replaceChildren(el("div", build()));
  styled(tip, { left: "0", top: "0" });
  const anchor = owner.getBoundingClientRect();
  const { width, height } = tip.getBoundingClientRect();
  const room = document.documentElement.clientWidth - width - MARGIN;
  const left = Math.min(anchor.left + (anchor.width - width) / 2, room);
  const above = anchor.top - height - MARGIN;
  const top = above > 0 ? above : Math.min(anchor.bottom + MARGIN, innerHeight - height - MARGIN);
  styled(tip, { left: `${Math.max(left, MARGIN)}px`, top: `${Math.max(top, MARGIN)}px` });
}

/** Call this after drawing, which may have replaced the tooltip's owner. */
export function refreshTip() {
  if (owner)
    show(pointer ? document.elementFromPoint(pointer.x, pointer.y) : document.activeElement);
}

export function watchForTips() {
  // Drawing under a mouse at rest also sends it "pointerover", which must not close a tooltip.
  for (const name of /** @type {const} */ (["pointermove", "pointerdown"])) {
    document.addEventListener(name, (event) => {
      pointer = { x: event.clientX, y: event.clientY };
      if (!(event.target instanceof Node && owner?.contains(event.target))) show(event.target);
    });
  }
  document.addEventListener("focusin", (event) => {
    pointer = null;
    show(event.target);
  });
  document.addEventListener("focusout", () => pointer || show(null));
  document.documentElement.addEventListener("mouseleave", () => pointer && show(null));
  document.addEventListener("keydown", (event) => event.key === "Escape" && show(null));
  document.addEventListener("scroll", refreshTip, true);
}
