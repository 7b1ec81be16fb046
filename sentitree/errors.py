"""The one exception that the command line turns into a single line of text."""


class SentitreeError(Exception):
    """Something that the user can put right: bad input, a missing file, an unreachable server."""


def located(source: object, line: int, cause: str) -> SentitreeError:
    """An error in the `file:line: cause` form that editors can jump to."""
    return SentitreeError(f"{source}:{line}: {cause}")
