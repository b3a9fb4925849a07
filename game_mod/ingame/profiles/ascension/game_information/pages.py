"""Makes one page of a query's result, within its limits and with exact accounting."""

from collections.abc import Sequence

from game_mod.ingame.profiles.ascension.envelope import Json
from game_mod.ingame.profiles.ascension.game_information.messages import LEVELS, Query
from game_mod.ingame.profiles.ascension.game_information.things import Thing
from game_mod.ingame.profiles.ascension.game_information.wire import digest, safe_text, size
from game_mod.protocol.errors import refusal

FIELD_KINDS = {
    "amount": "integer",
    "cost": "integer",
    "description": "text",
    "display_name": "text",
    "flags": "text_list",
    "owner": "text",
    "position": "integer",
    "rarity": "text",
    "tags": "text_list",
}

# A query that names no field gets those of its projection or its detail level, whichever has more.
_FIELDS_OF_A_LEVEL = {
    "summary": ("display_name",),
    "standard": ("amount", "cost", "description", "display_name", "rarity"),
    "full": tuple(FIELD_KINDS),
}
_MOST_LIST_ITEMS = 64
_MOST_INTEGER = 2**31 - 1


def make_page(query: Query, things: Sequence[Thing], revision: str) -> Json:
    """Give as many things as fit, from the query's cursor on. `revision` voids older cursors."""
    asked, limits = query.model_dump(exclude={"cursor"}), query.limits
    seal = digest([asked, revision])
    start = _start_of(query.cursor, seal, len(things))
    items = [_item(query, thing) for thing in things[start : start + limits.page_items]]
    sizes, texts = list(map(size, items)), list(map(_text_bytes, items))
    # Only an empty result gets an empty page, or a caller would page for ever.
    for count in range(len(items), 0, -1) or [0]:
        is_final = start + count == len(things)
        page = {
            "items": [],
            "next_cursor": None if is_final else f"{start + count}.{seal}",
            "cursor_binding": None if is_final else asked,
            "final_page": is_final,
            "total_count_known": True,
            "total_count": len(things),
            "coverage": "complete",
            "ordering": {
                "key": "instance_ref" if query.binding.instance_ref else "definition_ref",
                "direction": "ascending",
                "algorithm": "identity_bytes",
                "deterministic": True,
            },
            "limits": asked["limits"],
        }
        items_and_commas = sum(sizes[:count]) + max(count - 1, 0)
        used = {
            "item_bytes": max(sizes[:count], default=0),
            "page_bytes": size(page) + items_and_commas,
            "text_bytes": sum(texts[:count]),
        }
        exceeded = [name for name, value in used.items() if value > asked["limits"][name]]
        if not exceeded:
            accounting = {
                "item_count": count,
                "payload_bytes": len("[]") + items_and_commas,
                **used,
            }
            return page | {"items": items[:count], "accounting": accounting}
    name = exceeded[0]
    cause, remedy = f"The smallest page has {used[name]} {name}.", "Ask for fewer fields."
    raise refusal(413, "result_limit_exceeded", cause, remedy, field=f"limits.{name}")


def _start_of(cursor: str | None, seal: str, total: int) -> int:
    """A cursor holds its place and its query's hash, so nothing is kept for it."""
    if cursor is None:
        return 0
    place, _, given = cursor.partition(".")
    if given != seal or not place.isdigit() or not 0 < int(place) < total:
        cause = "The cursor is from another query, or the content has changed."
        raise refusal(409, "stale_cursor", cause, "Start again without one.", field="cursor")
    return int(place)


def _item(query: Query, thing: Thing) -> Json:
    binding, target = query.binding, query.target.definition_ref
    level = max(query.projection, query.detail_level, key=LEVELS.index)
    source = (
        {"kind": "game_mod", "ref": binding.instance_ref.instance_id}
        if binding.instance_ref
        else {"kind": "content_manifest", "ref": binding.content_manifest_id}
    )
    return {
        "definition_ref": {
            "content_manifest_id": binding.content_manifest_id,
            "entity_kind": thing.kind,
            "namespaced_id": thing.definition,
            "variant": target.variant if target else thing.variant,
        },
        "instance_ref": binding.instance_ref,
        "fields": [
            _field(name, thing, source)
            for name in sorted(query.fields or _FIELDS_OF_A_LEVEL[level])
        ],
    }


def _field(name: str, thing: Thing, source: Json) -> Json:
    kind, value, unit = FIELD_KINDS[name], getattr(thing, name), None
    if kind == "text":
        value = safe_text(value)
    elif kind == "text_list":
        value = [safe_text(one) for one in value[:_MOST_LIST_ITEMS]]
    elif value is not None:
        value = max(-_MOST_INTEGER - 1, min(value, _MOST_INTEGER))
        unit = "hp" if (thing.kind, name) == ("enemy", "amount") else "count"
    availability, reason = ("available", None) if value is not None else _absence(name, thing)
    return {
        "name": name,
        "kind": kind,
        "availability": availability,
        "value": value,
        "unit": unit,
        "source": source,
        "reason": reason,
    }


def _absence(name: str, thing: Thing) -> tuple[str, str]:
    if name == "cost" and "x_cost" in thing.flags:
        return "unavailable", "The cost is X."
    if name == "position" and "zone:draw" in thing.tags:
        return "not_observable", "The order of the draw pile is hidden."
    return "unavailable", "The game shows none."


def _text_bytes(item: Json) -> int:
    values = [one["value"] for one in item["fields"] if one["kind"] != "integer" and one["value"]]
    # Joining the parts of a text gives that text again, so a text and a list are counted alike.
    return sum(len("".join(value).encode()) for value in values)
