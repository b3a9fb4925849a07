// Two runs on one seed, side by side.

import { button, byId, el, fill } from "./dom.js";
import { drawFloors } from "./floors.js";
import { drawMainPanels } from "./panels.js";
import { outcome } from "./summary.js";

/** @import { Showing } from "./showing.js" */
/** @import { Shown } from "./types.js" */

/**
 * @param {Showing} showing
 * @param {Shown[]} sides
 * @param {number} position
 * @param {(position: number) => void} goTo
 */
export function drawComparison(showing, sides, position, goTo) {
  const parting = showing.comparison?.parting ?? null;
  const isThere = position === parting;
  const floor = sides.find((one) => one.decisions[parting ?? 0])?.decisions[parting ?? 0]?.floor;
  fill("parting", [parting, floor, isThere], () => {
    if (parting === null) return "These two runs are the same from their start to their end.";
    const where = `decision ${parting + 1}${floor ? `, on floor ${floor}` : ""}`;
    return isThere
      ? el("b", `The two runs part here, at ${where}.`)
      : [`The two runs part at ${where}. `, button(".way", () => goTo(parting), "Go there")];
  });
  sides.forEach((shown, side) => {
    const { update, view } = shown;
    const name = showing.stories[side]?.name ?? "";
    fill(`run-${side}`, [update.story, update.version, name], () => [
      el("small", `${name} · ${update.title}`),
      outcome(update),
    ]);
    for (const panel of ["stage", "floors"]) byId(`${panel}-${side}`).dataset.run = name;
    drawMainPanels(shown, `-${side}`);
    const others = sides[1 - side]?.update.outline.floors;
    /** @param {number} index */
    const toDecision = (index) => goTo(showing.positionOf(index, side));
    drawFloors(`floors-${side}`, update, view.summary.floor, toDecision, others);
    const waits = showing.waits(position, side) && shown.index < shown.decisions.length;
    byId(`decision-${side}`).toggleAttribute("data-waits", waits);
  });
}
