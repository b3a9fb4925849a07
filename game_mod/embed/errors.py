class StartError(Exception):
    """Why the mod is off. Its text is the line for the game's log."""

    def __init__(self, code: str, cause: str, remedy: str) -> None:
        super().__init__(f"{code}: {cause}. {remedy}")


REINSTALL = "Reinstall the mod, or run `make setup` in a checkout."
