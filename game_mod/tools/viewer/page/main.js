// Chooses what to show, keeps asking for news of it, and draws it.

import { readAddress, writeAddress } from "./address.js";
import { drawComparison } from "./comparison.js";
import { byId, fill } from "./dom.js";
import { drawHeader, watchMenus } from "./header.js";
import { drawPanels } from "./panels.js";
import { Showing } from "./showing.js";
import { notice } from "./stage.js";
import { list, troubleOf } from "./story.js";
import { drawSummary } from "./summary.js";
import { watchTheme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { refreshTip, watchForTips } from "./tips.js";

/** @import { Drawn, Place, Source, Trouble } from "./types.js" */

const LIVE_MS = 150;
const SLOW_MS = 1000;
/** @type {Trouble} */
const NO_SOURCE = {
  status: "waiting",
  remark:
    "No game is running, or the folder has no recording. One is shown as soon as it is there.",
};

const query = new URLSearchParams(location.search);
const isOverlay = query.has("overlay");
const timeline = new Timeline({ move, toEnd, toSummary });

/** @type {Showing | null} */
let showing = null;
/** @type {Source[]} */
let sources = [];
/** @type {Trouble | null} What keeps the page from being up to date. */
let trouble = null;
let wantsSummary = false;
/** @type {Drawn | null} */
let drawn = null;
let isDrawing = false;
let isOutdated = false;

/** @param {Place} place What the spectator has chosen, from which Back returns. */
function choose(place) {
  history.pushState(null, "", location.href);
  open(place);
}

/** @param {Place} place */
function open(place) {
  [showing, trouble, drawn] = [new Showing(place), null, null];
  timeline.pause();
  writeAddress(place);
  void draw();
  void follow(showing, place.at);
}

/**
 * @param {Showing} shown
 * @param {string} at The end of an address.
 */
function goTo({ kind, story, comparison, stops }, at) {
  const isOfOneRun = kind === "run" || story.run !== null;
  wantsSummary = !isOverlay && (at === "summary" || (!at && isOfOneRun && !comparison));
  // A recording holds no state from before its first decision.
  const usual = kind === "game" ? Infinity : (comparison?.parting ?? 1);
  const named = at === "end" ? Infinity : at === "last" ? stops.count - 1 : usual;
  timeline.stops = stops;
  timeline.place(/^[1-9]\d*$/.test(at) ? Number(at) - 1 : named);
}

function move() {
  wantsSummary = false;
  redraw();
}

function toSummary() {
  wantsSummary = !wantsSummary && !isOverlay;
  timeline.pause();
  redraw();
}

/** Only a game has an end that moves on, also into its next run. */
function toEnd() {
  const isEarlier = showing?.story.told?.update.status === "earlier" || trouble;
  if (showing?.kind === "game" && isEarlier) choose({ ...showing.place(""), run: null });
  else timeline.goTo(Infinity);
}

/** Whoever looks back at a game's run stays with it when the game begins another. */
function redraw() {
  const update = showing?.story.told?.update;
  if (showing?.kind === "game" && update) {
    const isFollowing = timeline.cursor === null && !wantsSummary && update.status !== "earlier";
    showing.story.run = isFollowing ? null : update.run;
  }
  void draw();
}

/** While one moment is being fetched, only the latest wish is kept. */
async function draw() {
  isOutdated = true;
  if (isDrawing) return;
  isDrawing = true;
  try {
    while (isOutdated) {
      isOutdated = false;
      await drawAll();
    }
  } finally {
    isDrawing = false;
  }
}

/** The panels, the timeline and the address change together, or not at all. */
async function drawAll() {
  const shown = showing;
  if (shown?.isLoaded) await drawShown(shown);
  if (!drawn) {
    document.body.dataset.mode = "empty";
    const words = showing && !trouble ? "Reading…" : "Nothing to show yet";
    fill("empty", words, () => notice("star", words));
  }
  drawHeader(showing, sources, trouble, drawn);
  refreshTip();
}

/** @param {Showing} shown */
async function drawShown(shown) {
  const [{ cursor, position }, { stops }, isSummary] = [timeline, shown, wantsSummary];
  const moments = await shown.at(isSummary ? stops.count : position).catch(troubleOf);
  if (shown !== showing) return;
  if (!Array.isArray(moments)) {
    [trouble, wantsSummary] = [moments, drawn?.isSummary ?? wantsSummary];
    if (drawn) timeline.retreat(drawn.cursor);
    return;
  }
  const [first] = moments;
  if (!first) return;
  document.body.dataset.mode = isSummary ? "summary" : shown.other ? "comparison" : "moment";
  if (drawn?.isSummary !== isSummary) scrollTo(0, 0);
  if (isSummary) drawSummary(first.update, (index) => timeline.goTo(shown.positionOf(index, 0)));
  else if (shown.other) drawComparison(shown, moments, position, (to) => timeline.goTo(to));
  else drawPanels(first, (index) => timeline.goTo(index));
  drawn = { cursor, isSummary };
  const isGame = shown.kind === "game";
  const isFollowing = isGame && cursor === null && !isSummary && first.update.status !== "earlier";
  const isLive = first.update.status === "live";
  timeline.draw(stops, position, { isGame, isFollowing, isLive, isSummary });
  const at = isSummary ? "summary" : cursor === null ? "end" : String(position + 1);
  writeAddress(shown.place(isFollowing ? "" : at));
}

/**
 * @param {Showing} shown
 * @param {string} at Where to go once it has loaded.
 */
async function follow(shown, at) {
  while (shown === showing) {
    const [wasLoaded, told] = [shown.isLoaded, shown.story.told];
    const news = await shown.refresh().catch(troubleOf);
    if (shown !== showing) return;
    const before = JSON.stringify(trouble);
    trouble = typeof news === "boolean" ? null : news;
    timeline.stops = shown.stops;
    const { story, status } = shown.story.told?.update ?? {};
    if (shown.isLoaded && !wasLoaded) goTo(shown, at);
    else if (story !== told?.update.story && shown.kind === "game") {
      timeline.place(shown.story.indexOf(told?.decisions[timeline.cursor ?? -1]));
    }
    if (shown.isLoaded && !wasLoaded) void shown.findRivals();
    if (news === true || JSON.stringify(trouble) !== before) redraw();
    await sleep(trouble || status === "recorded" ? SLOW_MS : LIVE_MS);
  }
}

/** The page opens the first source by itself, and from then on only the one that is chosen. */
async function keepListing() {
  for (;;) {
    const listed = await list("sources").catch(troubleOf);
    if (Array.isArray(listed)) sources = listed;
    const [first] = sources;
    if (!showing && first)
      open({ ...first, run: query.get("id"), beside: null, at: location.hash.slice(1) });
    else if (!showing) trouble = Array.isArray(listed) ? NO_SOURCE : listed;
    if (!drawn) void draw();
    else drawHeader(showing, sources, trouble, drawn);
    await sleep(SLOW_MS);
  }
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

watchMenus(choose);
byId("to-summary").addEventListener("click", toSummary);
addEventListener("popstate", () => {
  const place = readAddress();
  if (!place) return;
  if (!showing?.isLoaded || !showing.isAt(place)) return open(place);
  goTo(showing, place.at);
  redraw();
});
document.documentElement.toggleAttribute("data-overlay", isOverlay);
watchTheme(query.get("theme"));
watchForTips();
const asked = readAddress();
if (asked) open(asked);
void keepListing();
