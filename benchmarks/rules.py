"""Rules: ten of them beside a plain check, and how their cost grows with a model."""

import tempfile
from pathlib import Path

import ppl_rdf
from benchmarks.timing import PPL, SHARED, cpu_seconds, options, processes, table

# Broad on purpose: most of these bear on most diagrams, and every kind of rule is among them.
TEN = """
every "Prepare Bank Transfer" is preceded by "Approve Invoice" by a different agent
every "Approve Invoice" is followed by "Archive Invoice" or "Rechnung*"
every task of kind serviceTask is preceded by a task of kind userTask
every task of kind userTask is followed by a task
every "Task *" is preceded by a task by the same agent
a task of kind sendTask occurs at most once
a task must occur
no task of kind scriptTask occurs
"*approval*" and "*refusal*" never occur together
a task of kind userTask and a task of kind serviceTask are done by different agents
"""
PAYING = """
every pay is preceded by approve
every pay is followed by book
approve occurs at most once
"""


def chain(length):
    """An approval, and a payment so many calls below it."""
    links = (f"[seq: [do: (log)] [do: (level{n + 1})]]" for n in range(length))
    bodies = ["[seq: [do: (approve)] [do: (level1)] [do: (book)]]", *list(links)[1:], "[do: (pay)]"]
    return "\n".join(
        f"{{defprocedure P{n} cue: [do: (level{n})] body: {body}}}" for n, body in enumerate(bodies)
    )


def branches(width):
    """An approval, and then so many payments side by side."""
    paying = "[seq: [do: (log)] [do: (pay)] [do: (log)]] " * width
    body = f"[seq: [do: (approve)] [parallel: {paying}] [do: (book)]]"
    return f"{{defprocedure P cue: [do: (p)] body: {body}}}"


def beside_a_plain_check(folder):
    corpus, rules = SHARED / "corpora" / "bpmn", folder / "ten.rules"
    rules.write_text(TEN)
    command = [PPL, "check", "--keep-going", str(corpus)]
    plain, ruled = processes(command, [*command, "--rules", str(rules)], rounds=3, allowed=(1,))
    row = ("ppl check, corpora/bpmn", plain.cpu, ruled.cpu, ruled.cpu / plain.cpu, "at most 3")
    table("Ten rules", ("CPU seconds", "plain", "with rules", "ratio", "target"), [row])


def growth(folder):
    rules, model = folder / "paying.rules", folder / "model.spark"
    rules.write_text(PAYING)
    rows = []
    for shape, size in ((chain, 100), (chain, 1000), (branches, 5), (branches, 10), (branches, 50)):
        model.write_text(shape(size))
        library = ppl_rdf.load(model)
        verdicts = ", ".join(each.verdict for each in library.check_rules(rules).results)
        (seconds,) = cpu_seconds(lambda each=library: each.check_rules(rules), rounds=2)
        rows.append((f"{shape.__name__} of {size}", seconds, verdicts))
    table("Three rules as models grow", ("model", "CPU seconds", "verdicts"), rows)


def main():
    options(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        beside_a_plain_check(Path(folder))
        growth(Path(folder))


if __name__ == "__main__":
    main()
