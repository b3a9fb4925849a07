// What lasts through a run: health, gold, belongings, the deck, and in co-op the allies.

import { el, heading, words } from "./dom.js";
import { partyRow } from "./party.js";
import { belonging, cardRow, figure, grouped, health } from "./things.js";

/** @import { Named, Party, Run, Summary } from "./types.js" */

/**
 * @param {Run | null} run
 * @param {Party | null} party
 * @param {Summary} summary
 * @param {Named} named
 */
export function playerPanel(run, party, summary, named) {
  const allies = party && partyRow(party, run);
  if (!("floor" in summary)) return [el(".who", el("h2", "Not in a run")), allies];
  const act = run && (run.act_name ?? `Act ${(run.act ?? 0) + 1}`);
  const place = [
    act,
    `Floor ${summary.floor ?? "?"}`,
    run?.ascension && `Ascension ${run.ascension}`,
  ];
  const things = [...(run?.relics ?? []), ...(run?.potions ?? [])];
  const hp = typeof summary.hp === "number" ? summary.hp : null;
  return [
    el(
      ".who",
      el("h2", words(run?.character ?? "player")),
      el("small", place.filter(Boolean).join(" · ")),
    ),
    health({ hp, max_hp: run?.max_hp ?? null }),
    figure("coin", summary.gold, "gold"),
    el(
      "ul.chips.belongings",
      things.map((thing) => belonging(thing, named)),
    ),
    allies,
  ];
}

/**
 * @param {Run["deck"]} deck
 * @param {Summary[string] | undefined} count
 */
export function deckPanel(deck, count) {
  return [
    heading("Deck", !!count && `${count} cards`),
    deck
      ? el("ul.rows", grouped(deck).map(cardRow))
      : el("p.empty", count ? "Its cards were not recorded." : "None yet."),
  ];
}
