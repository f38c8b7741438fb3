"""The bundled proof files: the theorems as they should be, and the two lectures as they were printed."""

from pathlib import Path

FOLDER = Path(__file__).parent
_ORDER = ("weighted-majority", "regret", "minimax", "slides", "scribe-notes")


def bundled() -> list[Path]:
    return [FOLDER / f"{name}.proof" for name in _ORDER]


def shown_name(file: str) -> str:
    """A bundled file goes by its name alone, and any other as it was given."""
    return Path(file).name if Path(file).parent == FOLDER else file
