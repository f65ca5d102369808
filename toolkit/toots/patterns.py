"""Operators' patterns: literal text in which `.*` stands for anything."""


def matches_wildcard(pattern: str, text: str) -> bool:
    """Whether the pattern occurs in the text. Case-sensitive, and it never backtracks."""
    position = 0
    for literal in pattern.split(".*"):
        position = text.find(literal, position)
        if position < 0:
            return False
        position += len(literal)
    return True
