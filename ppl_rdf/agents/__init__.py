"""How other programs and agents talk to a library, and through it to each other."""
