"""What a call costs, in US dollars."""

from typing import NamedTuple

import genai_prices

from game_mod.tools.learning.bots.llm.replies import Usage


class Prices(NamedTuple):
    model: str
    url: str
    per_million: tuple[float, float] | None
    """The user's own prices for input and output, which replace the library's list."""

    def of(self, usage: Usage) -> float | None:
        """Return None if the price is not known. It depends on who serves the model."""
        if usage.usd is not None:
            return usage.usd
        if self.per_million:
            return (usage.input * self.per_million[0] + usage.output * self.per_million[1]) / 1e6
        tokens = genai_prices.Usage(
            input_tokens=usage.input,
            output_tokens=usage.output,
            cache_read_tokens=usage.cached,
            cache_write_tokens=usage.put_in_cache or None,
        )
        try:
            price = genai_prices.calc_price(tokens, self.model, provider_api_url=self.url)
        except LookupError:
            return None
        # The list also has models without a price.
        return float(price.total_price) or None

    def most_for(self, usage: Usage) -> float | None:
        """Input has another price if a cache takes it or holds it, and that can be higher."""
        cases = usage, usage._replace(put_in_cache=usage.input), usage._replace(cached=usage.input)
        prices = map(self.of, cases)
        return max((price for price in prices if price is not None), default=None)
