"""The one exception for input that a user can mend."""


class BadInput(ValueError):
    """Input that cannot be used, with its cause and, where there is one, its place."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def at(self, file: str | None, line: int | None = None) -> "BadInput":
        """The same fault, placed; a place that it already has is kept."""
        return BadInput(self.cause, self.file or file, self.line or line)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        if self.file is None and self.line is not None:
            place = f"line {place}"
        return f"{place}: {self.cause}" if place else self.cause
