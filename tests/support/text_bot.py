"""A bot that is given only the text of the MCP server's results, and answers with plans."""

import re
from dataclasses import dataclass


def number(pattern, text):
    return sum(map(int, re.findall(pattern, text)))


@dataclass
class Enemy:
    hp: int
    threat: int


class TextBot:
    def __init__(self):
        self.state_id = self.screen = None
        self._lines, self._lists, self._texts, self._map = {}, {}, {}, {}
        self._next_rooms, self.actions, self._uses = [], [], {}

    def read(self, text):
        """Bring what the bot knows up to date with a result, which has only what has changed."""
        head, _, body = text[re.search(r"(?m)^state ", text).start() :].partition("\n")
        _, self.state_id, self.screen = head.split()
        items, actions = {}, []
        for title in ("Options", "Offers"):
            self._lists.pop(title, None)
        for line in body.splitlines():
            if line.startswith("- "):
                id, _, rest = line[2:].partition(" ")
                action, id = (id, id.split("/")[1]) if "/" in id else (None, id)
                if id.startswith("potion:"):  # Its action holds until its line changes.
                    self._uses[id] = action
                elif action:
                    actions.append(action)
                name, _, explanation = rest.partition(": ")
                self._texts[name] = explanation or self._texts.get(name, "")
                items[id] = f"{name}: {self._texts[name]}"
            elif others := re.fullmatch(r"(?:Other a|A)ctions: (.*)", line):
                actions += others[1].split()
            elif change := re.fullmatch(r"(\w+), new or changed:", line):
                items = self._lists[change[1]]
            elif change := re.fullmatch(r"(\w+) lost (.*)", line):
                for id in change[2].split(", "):
                    del self._lists[change[1]][id]
            elif row := re.fullmatch(r"(\d+): (.*)", line):
                for column, kind, onward in re.findall(r"(\d+) (\w+)>?([\d,]*)", row[2]):
                    self._map[int(row[1]), column] = (kind, onward.split(","))
            else:
                title = line.split()[0].rstrip(":,")
                self._lines[title], items = line, self._lists.setdefault(title, {})
                items.clear()
        actions += filter(None, map(self._uses.get, self._lists.get("Potions", ())))
        self.actions = [
            id.replace("<enemy>", enemy)
            for id in actions
            for enemy in (self._lists["Enemies"] if "<enemy>" in id else [""])
        ]

    def plan(self):
        actions = [id for id in self.actions if not id.startswith(("discard", "save"))]
        if self.screen == "combat":
            return self._turn(actions)
        if self.screen == "map":
            return [self._travel([id for id in actions if id.startswith("travel")])]
        if self.screen == "selection":
            return self._pick(actions)
        if self.screen == "rewards":
            claims = [
                id for id in actions if id.startswith("claim") and "removal" not in id.lower()
            ]
            return [*sorted(claims, key=lambda id: "card" in id.lower()), *self._onward()]
        if self.screen == "rest_site" and "rest/heal" in actions:
            return ["rest/heal", *self._onward()]
        if self.screen == "shop":
            relics = [id for id in actions if id.startswith("buy") and "removal" not in id.lower()]
            return [*relics[-1:], *self._onward()]
        options = self._lists.get("Options", {})
        safe = [x for x in actions if "kills you" not in options.get(x.partition("/")[2], "")]
        first = next(id for id in safe if not id.startswith("use_potion"))
        return self._onward() if first == "proceed" else [first]

    def note_steps(self, text, asked):
        """Remember where the last journey that was taken has led."""
        skipped = "".join(re.findall(r"(?m)^Not taken: .*", text))
        forced = "".join(re.findall(r"(?m)^Also taken.*", text)).split()
        for id in (*(id for id in asked if id not in skipped), *forced):
            if node := re.fullmatch(r"travel/node:(\d+):(\d+):\w+", id):
                row = int(node[1]) + 1
                onward = self._map.get((row - 1, node[2]), ("", []))[1]
                known = [(x, self._map[row, x][0]) for x in onward if (row, x) in self._map]
                self._next_rooms = [f"travel/node:{row}:{x}:{kind}" for x, kind in known]

    def _travel(self, choices):
        order = ["rest_site", "treasure", "unknown", "shop", "monster"]
        kind = {id: id.rpartition(":")[2] for id in choices}
        return min(choices, key=lambda id: order.index(kind[id]) if kind[id] in order else 9)

    def _onward(self):
        return ["proceed", *([self._travel(self._next_rooms)] if self._next_rooms else ())]

    def _pick(self, actions):
        offers, prompt = self._lists.get("Offers", {}), self._lines["Pick"]
        picks = [id for id in actions if id.startswith("pick")]
        if not picks:
            return actions[:1]

        def worth(id):
            text = offers.get(id.partition("/")[2], "").partition(" Upgraded")[0]
            return number(r"(?:Deal|Gain|Heal) (\d+)", text)

        picks.sort(key=worth, reverse="(hand)" not in prompt and "remov" not in prompt)
        if "card_reward" in prompt:
            return [picks[0], *self._onward()]
        count = max(int(re.match(r"Pick (\d+)", prompt)[1]), 1)
        return picks[:1] if prompt.startswith("Pick 1 ") else [*picks[:count], "confirm"]

    def _turn(self, actions):
        energy, block = (number(rf"{x} (\d+)", self._lines["Turn"]) for x in ("energy", "block"))
        enemies = {}
        for id, text in self._lists["Enemies"].items():
            hits = re.findall(r"(?:attack|death_blow) (\d+)(?:x(\d+))?", text)
            threat = sum(int(damage) * int(times or 1) for damage, times in hits)
            enemies[id] = Enemy(number(r"HP (\d+)", text) + number(r"block (\d+)", text), threat)
        is_big = any(enemy.hp > 50 for enemy in enemies.values())
        plan = [id for id in actions if id.startswith("use_potion") and is_big][:1]
        plays = [id.split("/")[1:] for id in actions if id.startswith("play_card")]

        def judge(play):
            text, aimed = self._lists["Hand"][play[0]], play[1:] or list(enemies)
            cost = energy if "[X]" in text else number(r"\[(\d+)", text)
            damage = number(r"Deal (\d+)", text) * (cost if "[X]" in text else 1)
            guard = number(r"Gain (\d+) [bB]lock", text)
            incoming = sum(enemy.threat for enemy in enemies.values()) - block
            value = 1.3 * min(guard, max(incoming, 0)) + number(r"Heal (\d+)", text) + 0.1
            for enemy in filter(None, map(enemies.get, aimed)) if damage else ():
                value += damage + (5 + enemy.threat if damage >= enemy.hp else 1 / enemy.hp)
            is_possible = cost <= energy and all(id in enemies for id in aimed)
            return value / max(cost, 1) * is_possible, cost, damage, guard, aimed

        while enemies and plays and (best := judge(play := max(plays, key=judge)))[0] > 0:
            _, cost, damage, guard, aimed = best
            energy, block = energy - cost, block + guard
            for id in aimed:
                enemies[id].hp -= damage
            enemies = {id: enemy for id, enemy in enemies.items() if enemy.hp > 0}
            plays = [other for other in plays if other[0] != play[0]]
            plan.append("/".join(["play_card", *play]))
        return [*plan, "end_turn"]
