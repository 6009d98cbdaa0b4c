"""Logs that have been tampered with."""


def mutated(activities, alphabet, chance):
    """The activities with one or two dropped, swapped or added."""
    changed = list(activities)
    for _ in range(chance.choice([1, 1, 2])):
        place = chance.randrange(len(changed) + 1)
        match chance.choice(["drop", "swap", "add"]):
            case "drop":
                del changed[place - 1 : place or None]
            case "swap":
                changed[place : place + 2] = reversed(changed[place : place + 2])
            case "add":
                changed.insert(place, chance.choice(alphabet))
    return changed
