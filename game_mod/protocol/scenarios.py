"""A scenario: a new run that is given its deck and belongings, and put into a room."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from game_mod.protocol.messages import ANY_SEED_PATTERN, MOST_ASCENSION, DeferredCommand

# These are far above what a run reaches, and such a scenario still fits in a request's body.
MOST_CARDS, MOST_RELICS, MOST_POTIONS = 200, 100, 10
# The game's bars and sums are made for numbers of this size.
MOST_AMOUNT = 999_999
PLACES = ("encounter", "event", "room", "gain")
"""The keys that say where the run stands. At most one is given."""

Room = Literal["rest_site", "shop", "treasure"]

_Name = Annotated[str, Field(min_length=1, max_length=128)]
_Names = Annotated[tuple[_Name, ...], Field(strict=False, fail_fast=True)]
_Health = Annotated[int, Field(ge=1, le=MOST_AMOUNT)]
# A checkpoint's checksum covers its scenario, and must stay right when scenarios gain a key.
_IF_GIVEN = Field(exclude_if=lambda value: value is None)


class Scenario(BaseModel):
    """A thing is named by its id or its name, as `lookup` gives them.

    What is left out is as in any new run of the character.
    """

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    character: _Name
    seed: Annotated[Annotated[str, Field(pattern=ANY_SEED_PATTERN)] | None, _IF_GIVEN] = None
    ascension: Annotated[Annotated[int, Field(ge=0, le=MOST_ASCENSION)] | None, _IF_GIVEN] = None
    deck: Annotated[Annotated[_Names, Field(max_length=MOST_CARDS)] | None, _IF_GIVEN] = Field(
        None, description="The whole deck. A name that ends with + is an upgraded card."
    )
    relics: Annotated[Annotated[_Names, Field(max_length=MOST_RELICS)] | None, _IF_GIVEN] = Field(
        None, description="All the relics. They do not do what they do upon pickup."
    )
    potions: Annotated[Annotated[_Names, Field(max_length=MOST_POTIONS)] | None, _IF_GIVEN] = Field(
        None, description="The potions. The player gets further slots for them if need be."
    )
    hp: Annotated[_Health | None, _IF_GIVEN] = Field(
        None, description="Health above the character's maximum raises the maximum."
    )
    max_hp: Annotated[_Health | None, _IF_GIVEN] = Field(
        None, description="Without `hp`, the player has this much health too."
    )
    gold: Annotated[Annotated[int, Field(ge=0, le=MOST_AMOUNT)] | None, _IF_GIVEN] = None
    encounter: Annotated[_Name | None, _IF_GIVEN] = Field(None, description="The fight to begin.")
    event: Annotated[_Name | None, _IF_GIVEN] = Field(None, description="The event to begin.")
    room: Annotated[Room | None, _IF_GIVEN] = Field(None, description="Another room to enter.")
    gain: Annotated[_Name | None, _IF_GIVEN] = Field(
        None, description="A relic to pick up, at a rest site, with all that it then does or asks."
    )

    @model_validator(mode="after")
    def _require_one_meaning(self) -> Self:
        if len(given := [key for key in PLACES if getattr(self, key) is not None]) > 1:
            raise ValueError(f"the run can stand in only one place, so give {' or '.join(given)}")
        if self.hp and self.max_hp and self.hp > self.max_hp:
            raise ValueError("hp is above max_hp")
        return self


class StartScenario(Scenario, DeferredCommand):
    """Replaces the run that is under way or saved, if there is one, with the scenario's.

    Without `seed` or `ascension`, the mod's settings give them. If they have no seed, one is drawn.
    """
