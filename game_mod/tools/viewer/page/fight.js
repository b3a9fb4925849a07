// The fight: who stands on each side, what the enemies intend, and the hand.

import { el, heading, marked, styled, words } from "./dom.js";
import { emblem, icon } from "./icons.js";
import { cardFace, explanation, figure, grouped, health, nameOf, powerList } from "./things.js";
import { withTip } from "./tips.js";

/** @import { Card, Creature, Fight, Intent, Named, Run, Summary } from "./types.js" */

/**
 * @param {Fight} fight
 * @param {Run | null} run
 * @param {Named} named
 */
export function fightScene(fight, run, named) {
  const enemies = fight.enemies ?? [];
  const intents = enemies.flatMap((enemy) => enemy.intents ?? []);
  const incoming = intents.reduce((sum, one) => sum + (one.damage ?? 0) * (one.hits ?? 1), 0);
  const whose = fight.players_turn === false ? "Enemies' turn" : "Turn";
  const pets = fight.pets?.map((pet) => creature(pet, nameOf(pet), named, true)) ?? [];
  const foes = enemies.map((enemy) => creature(enemy, nameAmong(enemy, enemies), named, false));
  return [
    heading(`${whose} ${fight.turn ?? ""}`, incoming > 0 && `${incoming} damage intended`),
    el(".arena", side("ours", [player(fight, run), ...pets]), side("theirs", foes)),
    el(".supplies", supplies(fight)),
    el(
      ".cards.hand",
      fight.hand?.map((card) => cardFace(card, named)),
    ),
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
 */
function player(fight, run) {
  const orbs = fight.orb_details?.map((orb) =>
    el(
      "li.chip",
      el("span.name", orb.name ?? orb.definition),
      el("b", `${orb.passive ?? "?"} / ${orb.evoke ?? "?"}`),
    ),
  );
  return el(
    ".creature",
    el("ul.intents"),
    el(".emblem.hero", icon("person")),
    el("h3", words(run?.character)),
    health({ hp: run?.hp ?? null, max_hp: run?.max_hp ?? null, block: fight.block }),
    powerList(fight.powers, "player"),
    !!fight.orbs?.length &&
      el("ul.chips", orbs ?? fight.orbs.map((orb) => el("li.chip", words(orb)))),
  );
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
  const badge = marked(el("li.intent", icon(one.kind), el("span", label)), { kind: one.kind });
  return withTip(badge, thing, () => explanation(words(one.kind), ["intent"], one.text));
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
