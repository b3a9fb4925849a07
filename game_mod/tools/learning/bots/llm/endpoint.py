"""Where requests go, and which key may go with them."""

import ipaddress
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from game_mod.tools.learning.bots.choice import CannotPlay

OPENAI_HOST = "api.openai.com"
_USUAL_VARIABLE = "OPENAI_API_KEY"
_VARIABLES = {
    OPENAI_HOST: _USUAL_VARIABLE,
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "api.deepseek.com": "DEEPSEEK_API_KEY",
    "api.groq.com": "GROQ_API_KEY",
    "api.mistral.ai": "MISTRAL_API_KEY",
    "api.x.ai": "XAI_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
}
_HIDDEN = "<secret>"
# A shorter key can be an ordinary word, as the stand-ins that local servers are given are.
_LEAST_UNIQUE_CHARACTERS = 8


@dataclass(frozen=True)
class Endpoint:
    url: str
    host: str
    variable: str | None
    """The variable from which a key is taken for this server, if any."""
    key: str = field(repr=False)

    @property
    def is_local(self) -> bool:
        return _is_local(self.host)

    def hide_key(self, text: str, *, is_error: bool) -> str:
        """A server's error may quote the key that it was sent."""
        if len(self.key) >= _LEAST_UNIQUE_CHARACTERS:
            return text.replace(self.key, _HIDDEN)
        if self.key and is_error:
            return re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", _HIDDEN, text)
        return text


def find_endpoint(base_url: str | None, key_variable: str | None) -> Endpoint:
    """Raises `CannotPlay` if the address is wrong, or if a key that is needed is missing."""
    usual = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
    url = (base_url or usual or f"https://{OPENAI_HOST}/v1").rstrip("/")
    parts = _checked(url)
    host, is_encrypted = parts.hostname or "", parts.scheme == "https"
    if host in _VARIABLES and not is_encrypted:
        raise _invalid_url(f"{host} takes only https://")
    # An evaluation records a digest of each variable that a bot reads, but not of a copy.
    keys, variable = os.environ.copy(), key_variable or _VARIABLES.get(host)
    # OpenAI's key goes to no stranger, and over no network in plain text, unless the user names it.
    if _is_local(host) or (url == usual and is_encrypted):
        variable = key_variable or (variable if variable in keys else _USUAL_VARIABLE)
    key = keys.get(variable or "", "").strip()
    if not re.fullmatch(r"[!#-\[\]-~]*", key):
        cause = f"{variable} holds a space, a quote or another character that no key has"
        raise CannotPlay("invalid_key", cause, "Set it to the key alone.")
    if not key and (key_variable or host in _VARIABLES):
        raise _missing_key(variable or "")
    return Endpoint(url.removesuffix("/chat/completions"), host, variable, key)


def _checked(url: str) -> SplitResult:
    """No error quotes the address, since it may hold a key."""
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not re.fullmatch(r"[!-~]+", url):
        raise _invalid_url("base_url is no address that begins with http:// or https://")
    if parts.username is not None or parts.query or parts.fragment:
        raise _invalid_url("base_url has a password or a query, and a key belongs in a variable")
    return parts


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _invalid_url(cause: str) -> CannotPlay:
    return CannotPlay("invalid_bot", cause, "Write it as base_url=http://127.0.0.1:8000/v1.")


def _missing_key(variable: str) -> CannotPlay:
    # What looks like no variable's name may be the key itself.
    name = variable if re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable) else "that key_variable names"
    remedy = "Set it to your key. For a server of your own, give base_url=URL."
    return CannotPlay("key_missing", f"the variable {name} is not set", remedy)
