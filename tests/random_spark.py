"""Random SPARK-L programs. The same seed gives the same text."""

import random

SIMPLE = ("do", "achieve", "set", "context", "conclude", "retract", "retractall", "fail", "empty")
COMPOUND = (
    *("seq", "tags", "select", "wait", "or", "parallel", "while"),
    *("try", "tryexcept", "forall", "forallp", "forin", "contiguous"),
)
TAGS = SIMPLE + COMPOUND


def random_program(seed, *, procedures=1, size=10, tags=TAGS, calls=False, actions=0):
    """A file with procedures `P0`, `P1`, ... for the actions `goal0`, `goal1`, ...

    Each body has about `size` steps and uses only `tags` ("tags" is a bracket with several).
    Every task has an action of its own (`a1`, `a2`, ...), unless `actions` limits their number.
    With `calls`, tasks may call the goals, so there can be recursion.
    """
    generator = _Generator(random.Random(seed), tags, procedures if calls else 0, actions)
    return "\n\n".join(generator.procedure(n, size) for n in range(procedures)) + "\n"


class _Generator:
    def __init__(self, rng, tags, goals, actions):
        self.rng, self.goals, self.actions = rng, goals, actions
        self.simple = [tag for tag in tags if tag in SIMPLE]
        self.compound = [tag for tag in tags if tag in COMPOUND] or ["seq"]
        self.tasks = 0

    def procedure(self, number, size):
        declaration = self.rng.choice(
            [
                "",
                f"{{defaction (goal{number} +$x -$y)}}\n",
                f'{{defaction (goal{number} $x $y) doc: "A goal" roles: [(agent $x)]\n'
                "  argtypes: [person thing] properties: [(cost 3)]}\n",
            ]
        )
        precondition = self.rng.choice(["", f" precondition: {self.condition()}"])
        cue = f"[do: (goal{number} {self.rng.choice(['', '+'])}$x $y)]"
        return (
            f"{declaration}{{defprocedure P{number} cue: {cue}{precondition}\n"
            f"  body: {self.task(size)}}}"
        )

    def task(self, size):
        return f"[{self.clause(size)}]"

    def clause(self, size):
        if size > 1:
            return self.construct(self.rng.choice(self.compound), size)
        tag = self.rng.choice(self.simple) if self.simple and self.rng.random() < 0.35 else "do"
        match tag:
            case "do":
                return f"do: {self.call()}"
            case "achieve" | "conclude" | "retract":
                return f"{tag}: {self.atom()}"
            case "set":
                return f"set: {self.variable()} {self.term()}"
            case "context":
                return f"context: {self.condition()}" + self.rng.choice(["", ' "no %s" $x'])
            case "retractall":
                return f"retractall: [$i] {self.atom()}"
            case "fail":
                return f"fail: {self.term()}"
        return self.rng.choice(["", "succeed:"])

    def construct(self, tag, size):
        sizes = self.divide(size)
        match tag:
            case "tags":
                return " ".join(map(self.clause, sizes))
            case "select" | "wait":
                tests = [self.condition() for _ in sizes]
                if tag == "select" and self.rng.random() < 0.6:
                    tests[-1] = "(True)"
                parts = [f"{test} {self.task(n)}" for test, n in zip(tests, sizes, strict=True)]
            case "try":
                parts = [f"{self.task(n - n // 2)} {self.task(n // 2)}" for n in sizes]
                parts += self.rng.choice([[], [f"[] {self.task(1)}"]])
            case "tryexcept":
                parts = [self.task(sizes[0]), self.task(1)]
                parts += [f"{self.term()} {self.task(n)}" for n in sizes[1:]]
            case "while" | "forall" | "forallp":
                parts = [self.rng.choice(["[]", "[$i]"]), self.condition(), self.task(size - 1)]
            case "forin":
                parts = ["$i", self.term(), self.task(size - 1), self.rng.choice(["", "$i $all"])]
            case _:
                parts = [self.task(n) for n in sizes]
        return f"{tag}: {' '.join(parts)}"

    def divide(self, size):
        """The sizes of one to four parts."""
        count = min(size, self.rng.choice([1, 2, 2, 2, 2, 3, 3, 4]))
        cuts = [0, *sorted(self.rng.sample(range(1, size), count - 1)), size]
        return [cuts[n + 1] - cuts[n] for n in range(count)]

    def call(self):
        if self.goals and self.rng.random() < 0.2:
            return f"(goal{self.rng.randrange(self.goals)} $x {self.variable()})"
        self.tasks += 1
        number = self.rng.randint(1, self.actions) if self.actions else self.tasks
        return f"({' '.join([f'a{number}', *(self.term() for _ in range(number % 3))])})"

    def variable(self):
        return self.rng.choice(["$x", "$y", "$z"])

    def term(self):
        others = ["1", "-2.5", '"text"', r'"a \"b\"\n"', "[]", "[$x 1]", "(+ $y 1)", "`word", "pi"]
        others += ["|two words|", "{fun [$n] (* $n $$x)}"]
        return self.variable() if self.rng.random() < 0.6 else self.rng.choice(others)

    def atom(self):
        return f"({self.rng.choice(['Ready', 'Open', 'Paid', 'Late'])} {self.term()})"

    def condition(self):
        chance = self.rng.random()
        if chance < 0.06:
            return self.rng.choice(["(True)", "(False)"])
        if chance < 0.15:
            return f"({self.rng.choice(['not', 'once', 'exists [$z]'])} {self.condition()})"
        if chance < 0.25:
            return f"({self.rng.choice(['and', 'or'])} {self.condition()} {self.condition()})"
        if chance < 0.4:
            return f"({self.rng.choice(['=', '<', '>='])} {self.variable()} {self.term()})"
        return self.atom()
