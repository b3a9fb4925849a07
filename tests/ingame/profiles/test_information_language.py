"""Game information is given only for the language in which the game's text is."""

import pytest

from game_mod.ingame.profiles.ascension.game_information.languages import require_language
from game_mod.protocol.errors import ProblemError
from tests.support import contract_information as contract
from tests.support.information import Information


def test_every_route_refuses_another_language_from_the_moment_that_it_changes(game):
    info = Information(game.gateway)
    game.enter_fight()
    static = info.static()
    live = info.live(info.bootstrap("card", "JAB")["visible_entities"][0])
    assert info.ask(static).http == info.ask(live).http == 200
    assert info.bind(headers={"x-sts2-locale": "de-DE"}).http == 400

    game.command("language deu")
    for reply in (info.bind(), info.ask(static), info.ask(live), info.bootstrap("card", "JAB")):
        assert (reply.http, reply["error"]["field"]) == (400, "locale")
        assert "Send the locale de," in reply["error"]["reason"]
    refused = info.send("content-manifest")
    contract.check_manifest("corr-1", refused.http, refused)
    assert (refused.http, refused["error"]["code"]) == (400, "malformed")
    unasked = info.send("content-manifest", headers={"x-sts2-locale": None})
    assert unasked["manifest"]["locale"] == "de"
    static["binding"]["locale"] = "de-AT"
    assert info.ask(static, headers={"x-sts2-locale": "de-AT"}).http == 200


@pytest.mark.parametrize(
    ("language", "fitting", "other"),
    [
        ("eng", "EN-gb", "eng-US"),
        ("esp", "es-MX", "pt-BR"),
        ("zhs", "zh-CN", "zh-TW"),
        ("zhs", "zh-Hans-HK", "zh-Hant"),
        ("zht", "zh-HK", "zh"),
        ("tlh", "tlh", "en"),
    ],
)
def test_a_locale_fits_by_its_language_and_for_chinese_by_its_script(language, fitting, other):
    require_language(fitting, language)
    with pytest.raises(ProblemError, match=f"not in {other}"):
        require_language(other, language)
