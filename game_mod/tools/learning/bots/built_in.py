"""The bots that a word names. They use nothing that a user's bot cannot use."""

import hashlib
from pathlib import Path

BUILT_IN = {
    "random": "chance:choose",
    "greedy": "greedy:choose",
    "search": "search:choose",
    "llm": "llm.bot:LanguageModel",
}
"""Each is a module or a package in this folder, and a function or a class in it."""

FOLDER = Path(__file__).parent

# These two must play as they always have, so results from any version can be added to.
_FIXED_DIGESTS = {
    "random": "69dd9330884a7afada75916bab0308d7",
    "greedy": "158fddfde68ce33f16005f65aad91002",
}


def source_of(word: str) -> str:
    """Return the text of a file whose `choose` is this bot."""
    module, _, name = BUILT_IN[word].partition(":")
    return f"from {__package__}.{module} import {name} as choose"


def digest_of(word: str) -> str:
    """Cover the bot's module, or all the files of its package."""
    if word in _FIXED_DIGESTS:
        return _FIXED_DIGESTS[word]
    top = BUILT_IN[word].partition(":")[0].partition(".")[0]
    files = sorted([*FOLDER.glob(f"{top}.py"), *FOLDER.glob(f"{top}/*.*")])
    return hashlib.sha256("".join(x.read_text("utf-8") for x in files).encode()).hexdigest()[:32]
