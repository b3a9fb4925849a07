// Draws one moment of a story into the page's panels.

import { decisionPanel, logPanel } from "./decisions.js";
import { bringIntoView, fill } from "./dom.js";
import { drawFloors } from "./floors.js";
import { mapPanel } from "./map.js";
import { deckPanel, playerPanel } from "./player.js";
import { stage } from "./stage.js";

/** @import { GoTo, Shown } from "./types.js" */

/**
 * @param {Shown} shown
 * @param {GoTo} goTo
 */
export function drawPanels(shown, goTo) {
  const { update, decisions, index, view } = shown;
  const { state, summary, map } = view;
  const run = state?.observation.run;
  const named = drawMainPanels(shown, "");
  drawFloors("floors", update, summary.floor, goTo);
  fill("deck", [run?.deck, summary.cards], () => deckPanel(run?.deck ?? null, summary.cards));
  fill("map", [map, run?.boss, named], () => mapPanel(map, run?.boss?.name, named));
  // At the end no decision has been taken yet, so the latest one stays on show.
  const current = Math.min(index, decisions.length - 1);
  fill("log", [update.story, current, update.outline.undone], () => logPanel(shown, current, goTo));
}

/**
 * Draws the player, the decision and the screen. Returns the ids that the decision has named.
 * @param {Shown} shown
 * @param {string} side What ends the ids of the panels.
 */
export function drawMainPanels(shown, side) {
  const { update, decisions, index, view } = shown;
  const { state, summary } = view;
  const { run = null, party = null } = state?.observation ?? {};
  const named = decisions[index]?.action.split("/").slice(1) ?? [];

  const standing = [run && { ...run, deck: null }, party, summary, named];
  fill(`player${side}`, standing, () => playerPanel(run, party, summary, named));
  const screen = [update.story, state?.state_id, index, summary, update.title];
  const filled = fill(`stage${side}`, screen, () => stage(view, named, update.title));
  bringIntoView(filled, ":is(.cards, .options, .sphere) [data-chosen]");
  // Only the latest decision can still change, and a restore can undo any.
  const news = index + 1 < decisions.length ? update.outline.undone : update.version;
  fill(`decision${side}`, [update.story, index, news], () => decisionPanel(shown));
  return named;
}
