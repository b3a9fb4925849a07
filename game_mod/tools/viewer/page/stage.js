// The middle of the page: whichever screen the game shows.

import { counted, el, heading, marked, words } from "./dom.js";
import { battlefield, fightScene, fightSummary } from "./fight.js";
import { icon } from "./icons.js";
import { seats } from "./party.js";
import { sphere } from "./sphere.js";
import { cardFace, cardRow, explanation, figure, grouped, nameOf } from "./things.js";
import { withTip } from "./tips.js";

/** @import { Bundle, Card, Child, Event, Named, Observation, Option, Potion, Relic, Selection, View } from "./types.js" */

// As many as a full hand has.
const MOST_FACES = 10;
/** The title, the icon and the text of the notices for which the game gives none. */
const NOTICES = new Map([
  ["new_cards", ["New cards", "cards", "These have been added to the deck."]],
  ["fight_over", ["The fight is over", "sword", "It gives no rewards."]],
  ["between_acts", ["Between two acts", "forward", "The next act's map comes next."]],
  ["timeline", ["The timeline", "star", "What has been earned is unlocked here."]],
  ["unlock", ["An unlock", "star", "The profile has earned something new."]],
]);

/**
 * @param {View} view
 * @param {Named} named
 * @param {string} title
 */
export function stage({ state, summary }, named, title) {
  if (state) return screenOf(state.observation, named);
  if ("turn" in summary) return fightSummary(summary);
  if (summary.screen)
    return notice("cards", words(summary.screen), "No more was recorded of this screen.");
  return notice(
    "star",
    title || "Nothing to show yet",
    title && "The state at this decision was not recorded.",
  );
}

/**
 * @param {string} picture
 * @param {string} title
 * @param {Child} [text]
 */
export function notice(picture, title, text) {
  return marked(el(".notice", icon(picture), el("h2", title), el("p", text)), { kind: picture });
}

/**
 * @param {Observation} seen
 * @param {Named} named
 * @returns {Child}
 */
function screenOf(seen, named) {
  const { screen, fight, run, party } = seen;
  /** @param {Option[]} list */
  const options = (list) =>
    el(
      "ul.options",
      list.map((one) => option(one, named)),
    );
  switch (screen.type) {
    case "combat":
      return fight ? fightScene(fight, seen, named) : notice("sword", "A fight begins");
    case "map": {
      const next = screen.nodes?.filter((node) => screen.options.includes(node.id)) ?? [];
      const rooms = next.map(({ id, kind, column }) => {
        const room = el(
          "li.room",
          icon(kind),
          el("h3", words(kind)),
          el("small", `Column ${column}`),
        );
        return marked(room, { kind, chosen: named.includes(id) });
      });
      return [heading("Where next?"), el("ul.rooms", rooms)];
    }
    case "rewards":
      return screen.options.length
        ? [heading("Rewards"), options(screen.options)]
        : notice("chest", "No rewards are left");
    case "rest_site":
      return [heading("Rest site"), scene("flame"), options(screen.options)];
    case "event": {
      if (screen.kind === "crystal_sphere") return sphere(screen, named);
      const [title, picture, text] = settingOf(screen);
      return [
        heading(screen.name ?? title),
        scene(picture, screen.text ?? text),
        !!screen.cards?.length &&
          el(
            ".cards.offers",
            screen.cards.map((card) => cardFace(card, [])),
          ),
        options(screen.options),
      ];
    }
    case "selection": {
      const amount =
        screen.least === screen.most ? screen.most : `${screen.least} to ${screen.most}`;
      return [
        heading(screen.prompt ?? words(screen.source), `Pick ${amount}`),
        offers(screen, [...named, ...screen.picked]),
        options(screen.alternatives),
        fight && (screen.source === "hand" ? battlefield : fightScene)(fight, seen, []),
      ];
    }
    case "shop": {
      const items = screen.items.map(({ id, price, goods: thing, on_sale }) => {
        const face = thing ? goods(thing, []) : tile("cards", "Card removal", null);
        marked(face, { chosen: named.includes(id), dim: (price ?? 0) > (run?.gold ?? Infinity) });
        return el(".item", face, figure("coin", price, on_sale ? "on sale" : ""));
      });
      return [heading("Shop"), el(".cards.offers", items), options(screen.unknown)];
    }
    case "ending": {
      const facts = [
        run && `Floor ${run.floor ?? "?"}`,
        screen.score !== null && `score ${screen.score}`,
      ];
      const text = facts.filter(Boolean).join(", ");
      return screen.won ? notice("crown", "Victory", text) : notice("skull", "Defeat", text);
    }
    case "main_menu":
      return notice(
        "star",
        "Main menu",
        screen.has_save ? "A run is saved." : "No run is under way.",
      );
    case "lobby":
      return [
        notice("person", "Co-op lobby", screen.saved ? "A saved run goes on." : "A new run"),
        party && seats(party, screen.character),
      ];
    case "paused":
      return notice("pause", "Paused");
    case "loading":
      return notice("star", "Loading");
    case "unsupported":
      return [
        notice("question", screen.name, "The mod does not know this screen."),
        options(screen.buttons),
      ];
    case "foreign":
      return [heading(screen.name), el("pre", JSON.stringify(screen.data, null, 2))];
  }
}

/** @param {Event} screen */
function settingOf({ id, kind, options }) {
  if (id.includes("Ftue") && !options.length) return ["A tutorial", "question"];
  return (kind === "notice" && NOTICES.get(id)) || [words(kind === "notice" ? id : kind), kind];
}

/**
 * Among many cards, those that are picked come first, and the others are listed as the deck is.
 * @param {Selection} screen
 * @param {Named} named
 */
function offers(screen, named) {
  const isMany = screen.offers.length > MOST_FACES;
  const listed = screen.offers.flatMap((one) =>
    isMany && one.kind === "card" && !named.includes(one.id) ? [one] : [],
  );
  const ids = new Set(listed.map((card) => card.id));
  const faces = screen.offers.filter((one) => !ids.has(one.id)).map((one) => goods(one, named));
  return [
    faces.length > 0 && el(".cards.offers", faces),
    listed.length > 0 &&
      el(
        ".others",
        el("h3", counted(listed.length, faces.length ? "other card" : "card")),
        el("ul.rows", grouped(listed).map(cardRow)),
      ),
  ];
}

/**
 * @param {string | undefined} kind
 * @param {string | null} [text]
 */
function scene(kind, text) {
  return marked(el(".scene", icon(kind), text && el("p", text)), { kind });
}

/**
 * @param {Option} one
 * @param {Named} named
 */
function option(one, named) {
  const gift = one.goods?.kind === "gold" ? null : (one.goods ?? one.card);
  const text = one.text ?? gift?.text ?? null;
  const flags = [one.locked && "Locked", one.kills && "Kills the player", one.skipped && "Skipped"];
  const row = el(
    "li.option",
    icon(one.goods?.kind ?? "forward"),
    el("div", el("h3", nameOf(one)), text && el("p", text)),
    el("small", flags.filter(Boolean).join(" · ")),
  );
  marked(row, { kind: one.goods?.kind, chosen: named.includes(one.id), dim: one.locked });
  const tips = [...(gift ? [gift] : []), ...(one.tips ?? [])];
  return tips.length ? withTip(row, one.id, () => explanation(nameOf(one), [], null, tips)) : row;
}

/**
 * @param {Card | Bundle | Relic | Potion} thing
 * @param {Named} named
 */
function goods(thing, named) {
  if (thing.kind === "card") return cardFace(thing, named);
  const chosen = named.includes(thing.id);
  if (thing.kind === "bundle") {
    return marked(
      el(
        ".cards.bundle",
        thing.cards.map((card) => cardFace(card, [])),
      ),
      { chosen },
    );
  }
  return withTip(marked(tile(thing.kind, nameOf(thing), thing.text), { chosen }), thing.id, () =>
    explanation(nameOf(thing), [thing.rarity, thing.kind], thing.text, thing.tips),
  );
}

/**
 * Something other than a card, in the shape of one.
 * @param {string} kind
 * @param {string} name
 * @param {string | null} text
 */
function tile(kind, name, text) {
  const face = el(
    ".card",
    el(".top", icon(kind)),
    el("h3", name),
    el("p", text),
    el("small", words(kind)),
  );
  return marked(face, { type: kind });
}
