"""The bot itself: it shows the model a decision, and plays the plan that comes back."""

from importlib.util import find_spec

from game_mod import text
from game_mod.protocol.for_bots import only_move
from game_mod.protocol.messages import State
from game_mod.tools.learning.bots.choice import CannotPlay, Choice
from game_mod.tools.learning.bots.context import Context
from game_mod.tools.learning.bots.llm import prompts
from game_mod.tools.learning.bots.llm.answers import (
    Answer,
    WrongAnswerError,
    answer_in,
    without_thinking,
)
from game_mod.tools.learning.bots.llm.endpoint import find_endpoint

# The model is shown this much of a wrong answer.
_MOST_QUOTED_CHARACTERS = 1000


class NoValidAnswerError(Exception):
    """The model has used up its tries. That is its own fault, so it fails the run."""


class LanguageModel:
    """docs/guides/llm.md explains the parameters. Each run has an instance of its own."""

    def __init__(
        self,
        model: str = "",
        base_url: str | None = None,
        prompt: str | None = None,
        key_variable: str | None = None,
        max_tokens: int = 8192,
        tries: int = 3,
        timeout: float = 300,
        temperature: float | None = None,
        reasoning_effort: str = "",
        input_price: float | None = None,
        output_price: float | None = None,
    ) -> None:
        if not (find_spec("openai") and find_spec("genai_prices")):
            remedy = 'Install this package again with it: pip install ".[llm]" in its clone.'
            raise CannotPlay("extra_missing", "the bot llm needs the extra named llm", remedy)
        from game_mod.tools.learning.bots.llm.prices import Prices
        from game_mod.tools.learning.bots.llm.provider import Options, Provider

        if not model:
            raise CannotPlay("invalid_bot", "llm needs a model", "Write it as llm,model=NAME.")
        _check(1, 10**6, max_tokens=max_tokens)
        _check(1, 10, tries=tries)
        _check(0.01, 3600, timeout=timeout)
        _check(
            0, 10**6, temperature=temperature, input_price=input_price, output_price=output_price
        )
        self._rules, self._tries = prompts.rules_with(prompt), tries
        endpoint = find_endpoint(base_url, key_variable)
        chosen = {"temperature": temperature, "reasoning_effort": reasoning_effort or None}
        passed_on: dict[str, object] = {name: x for name, x in chosen.items() if x is not None}
        prices = Prices(model, endpoint.url, _both(input_price, output_price))
        self._provider = Provider(endpoint, Options(model, max_tokens, timeout, passed_on), prices)
        self._memory = prompts.Memory()
        # These last while a decision is asked again, so an outage gives the model no further tries.
        self._due: State | None = None
        self._turns: list[str] = []

    def choose(self, state: State, context: Context) -> Choice:
        if state != self._due:
            self._memory.add(text.show_log(state.observation.log))
            self._memory.add(context.stopped.message if context.stopped else "")
            if forced := only_move(state):
                self._memory.add(f"Taken, as the only move: {forced.id}")
                return Choice(forced, metrics={"forced_moves": 1})
            self._due, self._turns = state, [self._memory.question(state)]
        answer = self._ask(state, context)
        self._due = None
        self._memory.add(f"You chose: {' '.join(answer.actions)}")
        if answer.notes is not None:
            self._memory.replace_notes(answer.notes)
        return Choice(answer.actions, answer.reason or None, {"wrong_answers": 0})

    def _ask(self, state: State, context: Context) -> Answer:
        while True:
            reply = self._provider.ask(self._rules, self._turns, context)
            try:
                return answer_in(reply, state)
            except WrongAnswerError as wrong:
                context.count(wrong_answers=1)
                # Some servers refuse a message that is empty.
                quoted = without_thinking(reply.text)[:_MOST_QUOTED_CHARACTERS] or "(nothing)"
                self._turns += [quoted, prompts.correction(str(wrong))]
                if (count := len(self._turns) // 2) == self._tries:
                    cause = f"the model gave no valid answer in {count} tries. The last: {wrong}"
                    raise NoValidAnswerError(cause) from None


def _check(least: float, most: float, **numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not least <= number <= most:
            remedy = f"Give a number from {least} to {most}."
            raise CannotPlay("invalid_bot", f"{name} of llm is {number}", remedy)


def _both(input_price: float | None, output_price: float | None) -> tuple[float, float] | None:
    if input_price is not None and output_price is not None:
        return input_price, output_price
    if input_price is None and output_price is None:
        return None
    remedy = "Give input_price and output_price, in US dollars for a million tokens."
    raise CannotPlay("invalid_bot", "llm has only one of its two prices", remedy)
