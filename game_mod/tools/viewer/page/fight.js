// The fight: who stands on each side, what the enemies intend, and the hand.

import { el, heading, marked, styled, words } from "./dom.js";
import { emblem, icon } from "./icons.js";
import { allyName, badge } from "./party.js";
import { cardFace, explanation, figure, grouped, health, nameOf, powerList } from "./things.js";
import { withTip } from "./tips.js";

/** @import { Ally, Creature, Card, Fight, Intent, Named, Observation, Party, Run, Summary } from "./types.js" */

/**
 * @param {Fight} fight
 * @param {Observation} seen
 * @param {Named} named
 */
export function fightScene(fight, seen, named) {
  const cards = fight.hand?.map((card) =>
    marked(cardFace(card, named), { dim: !!card.unplayable?.length }),
  );
  return [battlefield(fight, seen, named), el(".cards.hand", cards)];
}

/**
 * The fight without the hand.
 * @param {Fight} fight
 * @param {Observation} seen
 * @param {Named} named
 */
export function battlefield(fight, { run, party }, named) {
  const enemies = fight.enemies ?? [];
  const intents = enemies.flatMap((enemy) => enemy.intents ?? []);
  const incoming = intents.reduce((sum, one) => sum + (one.damage ?? 0) * (one.hits ?? 1), 0);
  const whose = fight.players_turn === false ? "Enemies' turn" : "Turn";
  /** @param {Creature[] | null} own */
  const pets = (own) => own?.map((pet) => creature(pet, nameOf(pet), named, true)) ?? [];
  const ours = [
    player(fight, run, party && badge(party, party.me, run?.hp ?? null, true)),
    ...pets(fight.pets),
    ...(party?.allies.flatMap((one) => [ally(one, party, named), ...pets(one.pets)]) ?? []),
  ];
  const foes = enemies.map((enemy) => creature(enemy, nameAmong(enemy, enemies), named, false));
  return [
    heading(`${whose} ${fight.turn ?? ""}`, incoming > 0 && `${incoming} damage intended`),
    el(".arena", side("ours", ours), side("theirs", foes)),
    el(".supplies", supplies(fight)),
  ];
}

/**
 * What a recording without states knows of a fight.
 * @param {Summary} summary
 */
export function fightSummary({ turn, energy, block, enemies }) {
  const healths = String(enemies ?? "")
    .split(" ")
    .filter(Boolean);
  const unknown = {
    name: null,
    max_hp: null,
    hp_is_infinite: null,
    block: null,
    powers: null,
    intents: null,
  };
  const creatures = healths.map((hp, place) =>
    creature(
      { ...unknown, id: String(place), hp: parseInt(hp) || null },
      `Enemy ${place + 1}`,
      [],
      false,
    ),
  );
  return [
    heading(`Turn ${turn ?? ""}`),
    el(".arena", side("theirs", creatures)),
    el(".supplies", figure("star", energy, "energy"), figure("shield", block, "block")),
  ];
}

/**
 * @param {Fight} fight
 * @param {Run | null} run
 * @param {HTMLElement | null} standing
 */
function player(fight, run, standing) {
  const orbs = fight.orb_details?.map((orb) =>
    el(
      "li.chip",
      el("span.name", orb.name ?? orb.definition),
      el("b", `${orb.passive ?? "?"} / ${orb.evoke ?? "?"}`),
    ),
  );
  const body = el(
    ".creature",
    el("ul.intents", standing),
    el(".emblem.hero", icon("person")),
    el("h3", words(run?.character)),
    health({ hp: run?.hp ?? null, max_hp: run?.max_hp ?? null, block: fight.block }),
    powerList(fight.powers, "player"),
    !!fight.orbs?.length &&
      el("ul.chips", orbs ?? fight.orbs.map((orb) => el("li.chip", words(orb)))),
  );
  return marked(body, { dim: run?.hp === 0 });
}

/**
 * @param {Ally} one
 * @param {Party} party
 * @param {Named} named
 */
function ally(one, party, named) {
  const body = el(
    ".creature.ally",
    el("ul.intents", badge(party, one.id, one.hp, one.connected)),
    el(".emblem.hero", icon("person")),
    el("h3", allyName(one)),
    health(one),
    el("small", `${one.energy ?? "?"} energy, ${one.cards_in_hand ?? "?"} in hand`),
    powerList(one.powers, one.id),
  );
  return marked(body, { chosen: named.includes(one.id), dim: one.hp === 0 });
}

/**
 * @param {string} whose
 * @param {HTMLElement[]} creatures
 */
function side(whose, creatures) {
  return styled(el(`.side.${whose}`, creatures), { "--count": String(creatures.length) });
}

/**
 * Enemies that share a name also get the number that ends their id, as in the labels of actions.
 * @param {Creature} enemy
 * @param {Creature[]} enemies
 */
function nameAmong(enemy, enemies) {
  const isShared = enemies.some((other) => other !== enemy && other.name === enemy.name);
  return nameOf(enemy) + (isShared ? ` #${enemy.id.split(":").at(-1)}` : "");
}

/**
 * @param {Creature} one
 * @param {string} name
 * @param {Named} named
 * @param {boolean} isFriend
 */
function creature(one, name, named, isFriend) {
  const body = el(
    ".creature",
    el(
      "ul.intents",
      one.intents?.map((each, place) => intent(each, `${one.id}/${place}`)),
    ),
    emblem(nameOf(one), isFriend),
    el("h3", name),
    health(one),
    powerList(one.powers, one.id),
  );
  return marked(body, { chosen: named.includes(one.id) });
}

/**
 * @param {Intent} one
 * @param {string} thing
 */
function intent(one, thing) {
  const hits = (one.hits ?? 1) > 1 && ` × ${one.hits}`;
  const label =
    one.damage === null ? [words(one.kind), !!one.cards && ` ${one.cards}`] : [one.damage, hits];
  const sign = marked(el("li.intent", icon(one.kind), el("span", label)), { kind: one.kind });
  return withTip(sign, thing, () => explanation(words(one.kind), ["intent"], one.text));
}

/** @param {Fight} fight */
function supplies(fight) {
  const energy = `${fight.energy ?? "?"} / ${fight.max_energy ?? "?"}`;
  return [
    figure("star", energy, "energy"),
    !!fight.stars && figure("star", fight.stars, "stars"),
    !!fight.arrows?.length && figure("up", fight.arrows.filter(Boolean).length, "arrows"),
    el("span.spring"),
    pile("draw", fight.draw),
    pile("discard", fight.discard),
    !!fight.exhaust?.length && pile("exhaust", fight.exhaust),
  ];
}

/**
 * @param {string} name
 * @param {Card[] | null} cards
 */
function pile(name, cards) {
  return withTip(figure("cards", cards?.length, name), name, () => {
    const names = grouped(cards ?? []).map(
      ({ card, count }) => nameOf(card) + (count > 1 ? ` ×${count}` : ""),
    );
    return explanation(`${words(name)} pile`, ["by name"], names.join(", ") || "Empty");
  });
}
