"""Compares a caller's locale with the language of the game's text."""

from game_mod.protocol.errors import refusal

# The game's codes are not all ISO 639: its "mal" is Malay, and its "esp" Latin American Spanish.
_TAGS = {
    "ara": "ar", "ben": "bn", "cze": "cs", "deu": "de", "eng": "en", "esp": "es-419", "fin": "fi",
    "fra": "fr", "gre": "el", "hin": "hi", "ind": "id", "ita": "it", "jpn": "ja", "kor": "ko",
    "mal": "ms", "nld": "nl", "nor": "nb", "pol": "pl", "por": "pt-PT", "ptb": "pt-BR", "rus": "ru",
    "spa": "es-ES", "swe": "sv", "tha": "th", "tur": "tr", "ukr": "uk", "vie": "vi",
    "zhs": "zh-Hans", "zht": "zh-Hant",
}  # fmt: skip
_TRADITIONAL = {"hant", "tw", "hk", "mo"}


def tag_of(language: str) -> str:
    """A language that another mod has added goes by its own code."""
    return _TAGS.get(language, language)


def require_language(locale: str, language: str | None) -> None:
    """Refuse a locale in which the text is not. If the game does not say, any will do."""
    if language and _writing_of(locale) != _writing_of(tag := tag_of(language)):
        remedy = f"Send the locale {tag}, or change the game's language."
        raise refusal(
            400, "malformed", f"The game's text is not in {locale}.", remedy, field="locale"
        )


def _writing_of(locale: str) -> tuple[str, bool]:
    """A region makes no other language, but the two scripts of Chinese do."""
    primary, *rest = locale.lower().split("-")
    return primary, primary == "zh" and "hans" not in rest and not _TRADITIONAL.isdisjoint(rest)
