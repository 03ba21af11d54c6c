"""The tags that an encoder gives to pieces: outside any name, or beginning or inside one of a type."""

TYPES = ("person", "organisation", "place", "disease")
OUTSIDE = 0
TAGS = 1 + 2 * len(TYPES)


def beginning(type_: str) -> int:
    """The tag inside a name of that type is the next one."""
    return 1 + 2 * TYPES.index(type_)
