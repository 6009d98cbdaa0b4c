"""Small random damage to a text, of the kinds that hands and broken tools do."""

import re

ODDITIES = [*"\0\n\r\t()[]{}\"'\\<>&$?#%,;:=|*", "", "-1", "1e999", "9" * 5000, "é語", "İ", "²"]
WORD = r"[\w$?.-]+"
PARTS = [WORD, WORD, r".*\n", r"\([^()]*\)|\[[^][]*\]|<[^<>]*>|\"[^\"]*\"", r'(?<=")[^"<>=]*(?=")']


def mutated(text, donor, rng):
    """Drops, copies or replaces a few words, lines or bracketed parts, some from the `donor`."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        pattern = rng.choice([*PARTS, r"\S"])
        if parts := list(re.finditer(pattern, text)):
            part = rng.choice(parts)
            other, given = rng.choice(parts)[0], rng.choice(re.findall(pattern, donor) or [""])
            odd = rng.choice(ODDITIES)
            new = rng.choice(
                ["", part[0] * 2, other, other, given, part[0] + other, odd, part[0] + odd]
            )
            text = text[: part.start()] + new + text[part.end() :]
    return text
