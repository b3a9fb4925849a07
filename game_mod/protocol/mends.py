"""What a patch of the game has taken from the mod, and how a user has mended it."""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

FILE = "members.toml"
ADD = "Add under "
"""The words with which the last sentence of an advice begins, if it has a line."""
RESHAPED = "its parameters or its kind have changed"
"""The cause of a loss for which the game still has the name."""

Table = Literal["members", "types", "paths"]


class _Named(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    table: Table = Field(description="The table of members.toml in which it is mended.")
    name: str = Field(description="The name that the mod looks for, and its key in that table.")


class Mend(_Named):
    """A line of members.toml that is in force."""

    to: str = Field(description="The name that the game has in its place.")

    @property
    def line(self) -> str:
        return " = ".join(json.dumps(one, ensure_ascii=False) for one in (self.name, self.to))


class Lack(_Named):
    """A member, a type or a node path that the game lacks, and what the game has instead."""

    signatures: tuple[str, ...] = Field((), description="The members of that name. None fits.")
    nearest: tuple[str, ...] = Field((), description="Other names, with the likeliest first.")
    line: str | None = Field(None, description="The line that mends it, if one name is clear.")

    @property
    def advice(self) -> str:
        """Say all of it in sentences. The line comes last, so that it is easy to copy."""
        sentences = [
            self.signatures and f"The game has {'; '.join(self.signatures)}.",
            self.nearest and f"Nearest to {self.name}: {', '.join(self.nearest)}.",
            self.line and f"{ADD}[{self.table}] in {FILE}: {self.line}",
        ]
        return " ".join(str(one) for one in sentences if one) or f"Nothing is near {self.name}."
