"""The failures that a user is told about in a sentence, with no traceback."""


class FootfallError(Exception):
    """Something could not be done. The message names the cause and the place."""

    exit_status = 1


class UsageError(FootfallError):
    """An option or a configuration file is wrong."""

    exit_status = 2


def suggestion(word: str, valid: list[str]) -> str:
    """The end of a sentence about `word`: its nearest valid spelling, or else the choices."""
    from difflib import get_close_matches  # Only a mistake pays for this import.

    if nearest := get_close_matches(word, valid, n=1):
        return f"; did you mean {nearest[0]!r}?"
    return f"; choose from {', '.join(sorted(valid))}" if 0 < len(valid) <= 20 else ""
