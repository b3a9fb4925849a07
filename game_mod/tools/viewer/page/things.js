// Cards, relics, potions, powers and health, as every panel shows them.

import { el, marked, styled, words } from "./dom.js";
import { icon } from "./icons.js";
import { withTip } from "./tips.js";

/** @import { Card, Child, Line, Named, Potion, Power, Relic, Tip } from "./types.js" */

/** @param {{id: string, name: string | null, upgraded?: boolean | null}} thing */
export function nameOf(thing) {
  const name = thing.name ?? thing.id;
  return thing.upgraded && !name.includes("+") ? `${name}+` : name;
}

/**
 * The content of a tooltip.
 * @param {string} title
 * @param {(string | null | undefined)[]} facts
 * @param {string | null} text
 * @param {Tip[] | null} [tips]
 */
export function explanation(title, facts, text, tips) {
  return [
    el("h3", title, el("small", facts.filter(Boolean).map(words).join(" · "))),
    text && el("p", text),
    tips?.map((tip) => el("p.further", tip.name && el("b", tip.name, " "), tip.text)),
  ];
}

/** @param {Card} card */
function explainCard(card) {
  const upgrade = card.upgrade && { name: "Upgraded", text: card.upgrade.text };
  const why = card.unplayable?.map(words).join(", ");
  const more = [
    card.enchantment,
    card.affliction,
    upgrade,
    why && { name: "Unplayable", text: why },
  ];
  const tips = [...more.filter((tip) => !!tip), ...(card.tips ?? [])];
  const facts = [card.rarity, card.type, ...(card.keywords ?? [])];
  return explanation(nameOf(card), facts, card.text, tips);
}

/** @param {Card} card */
function cost(card) {
  return el("span.cost", card.cost ?? "–", !!card.star_cost && `+${card.star_cost}★`);
}

/**
 * @param {Card} card
 * @param {Named} named
 */
export function cardFace(card, named) {
  const modifiers = [card.enchantment, card.affliction].map((one) => one && el("i", one.name));
  const face = el(
    ".card",
    el(".top", cost(card), icon(card.type)),
    el("h3", nameOf(card)),
    el("p", card.text, modifiers),
    el("small", words(card.type)),
  );
  marked(face, { type: card.type, chosen: named.includes(card.id) });
  return withTip(face, card.id, () => explainCard(card));
}

/**
 * Puts cards that read the same together.
 * @param {Card[]} cards
 */
export function grouped(cards) {
  /** @type {Map<string, {card: Card, count: number}>} */
  const groups = new Map();
  for (const card of cards) {
    const key = JSON.stringify([nameOf(card), card.cost, card.text, card.enchantment]);
    const group = groups.get(key) ?? { card, count: 0 };
    groups.set(key, { ...group, count: group.count + 1 });
  }
  return [...groups.values()].sort((a, b) => nameOf(a.card).localeCompare(nameOf(b.card)));
}

/** @param {{card: Card, count: number}} group */
export function cardRow({ card, count }) {
  const row = el(
    "li.row",
    cost(card),
    el("span.name", nameOf(card)),
    count > 1 && el("small", `×${count}`),
  );
  return withTip(marked(row, { type: card.type }), card.id, () => explainCard(card));
}

/**
 * @param {Relic | Potion} thing
 * @param {Named} [named]
 */
export function belonging(thing, named = []) {
  const counter = thing.kind === "relic" && thing.counter !== null && el("b", thing.counter);
  const chip = el("li.chip", icon(thing.kind), el("span.name", nameOf(thing)), counter);
  const isMelted = thing.kind === "relic" && thing.melted;
  marked(chip, { kind: thing.kind, chosen: named.includes(thing.id), dim: isMelted });
  const facts = [thing.rarity, thing.kind];
  return withTip(chip, thing.id, () => explanation(nameOf(thing), facts, thing.text, thing.tips));
}

/**
 * @param {Power[] | null} powers
 * @param {string} owner
 */
export function powerList(powers, owner) {
  const chips = powers?.map((power) => {
    const chip = el(
      "li.chip",
      icon(power.type),
      el("span.name", nameOf(power)),
      el("b", power.amount),
    );
    return withTip(marked(chip, { kind: power.type }), `${owner}/${power.id}`, () =>
      explanation(nameOf(power), [power.type], power.text, power.tips),
    );
  });
  return el("ul.chips.powers", chips);
}

/** @param {Line} one */
export function line({ tone, text }) {
  return marked(el("p.line", text), { tone });
}

/** @param {{hp: number | null, max_hp: number | null, block?: number | null, hp_is_infinite?: boolean | null}} creature */
export function health({ hp, max_hp, block, hp_is_infinite }) {
  if (hp === null && !hp_is_infinite) return null;
  const share = hp && max_hp ? Math.min(Math.max(hp / max_hp, 0), 1) : 0;
  return el(
    ".health",
    el(
      ".numbers",
      el(
        "span.hp",
        icon("heart"),
        el("b", hp ?? "∞"),
        max_hp !== null && el("small", `/ ${max_hp}`),
      ),
      !!block && el("span.block", icon("shield"), el("b", block), el("small", "block")),
    ),
    max_hp !== null && el(".bar", styled(el("div"), { width: `${100 * share}%` })),
  );
}

/**
 * A number with its icon and its unit.
 * @param {string} kind
 * @param {Child} value
 * @param {string} unit
 */
export function figure(kind, value, unit) {
  return marked(el("span.figure", icon(kind), el("b", value ?? "?"), el("small", unit)), { kind });
}
