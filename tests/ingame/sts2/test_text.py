import pytest

from game_mod.ingame.sts2.state.text import plain

ICON = "[img]res://images/red_energy_icon.png[/img]"
STAR = "[img]res://images/star_icon.png[/img]"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Gain {ICON}{ICON}.", "Gain 2 energy."),
        (f"Gain 4{ICON}.", "Gain 4 energy."),
        (f"It costs 0 {ICON}.", "It costs 0 energy."),
        (f"It costs [blue]0[/blue]{ICON}.", "It costs 0 energy."),
        (f"It costs [blue]0[/blue] {ICON}.", "It costs 0 energy."),
        (f"Gain X {ICON}.", "Gain X energy."),
        (f"Gain 1 {ICON} {STAR}.", "Gain 1 energy 1 star."),
        (f"Draw 1\n{ICON}", "Draw 1\n1 energy"),
        (f"On turn 2 {ICON}{ICON} is lost.", "On turn 2 2 energy is lost."),
    ],
)
def test_an_icon_is_a_count_or_the_unit_of_the_number_before_it(text, expected):
    assert plain(text) == expected
