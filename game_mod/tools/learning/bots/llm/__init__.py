"""The built-in bot `llm`, which asks a language model through OpenAI-style chat completions."""
