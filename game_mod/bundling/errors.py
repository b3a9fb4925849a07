class ToolError(Exception):
    """A failure that the user can mend. Its text is all that they need to see."""

    def __init__(self, code: str, cause: str, remedy: str) -> None:
        super().__init__(f"{code}: {cause}. {remedy}")
