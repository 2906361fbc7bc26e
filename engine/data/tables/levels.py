"""The order of a categorical variable's levels."""


def level_order(word: str) -> str:
    """A sort key that ignores case, and then puts lower case first, as R does."""
    return f"{word.casefold()}\0{word.swapcase()}\0{word}"
