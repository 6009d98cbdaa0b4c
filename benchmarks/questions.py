"""How well, and how fast, questions in plain words are answered.

The questions are model-labelled. A set whose name ends in "sealed" was kept from the answering code
until its first run, and only that run says how other wordings fare. docs/asking.md gives it.
"""

import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import ppl_rdf
from benchmarks.libraries import generate
from benchmarks.timing import ROOT, SHARED, options, table
from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import Gateway
from ppl_rdf.text.words import tokens, words

SEED = 7


class Case(NamedTuple):
    model: str
    question: str
    answer: str
    about: list
    steps: list
    facts: list


def read_cases(file):
    cases = []
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("== "):
            model = line[3:]
        elif line and not line.startswith("#"):
            question, answer, *lists = [cell.strip() for cell in f"{line}|||".split("|")[:5]]
            lists = [[fold(each) for each in cell.split(";") if each] for cell in lists]
            cases.append(Case(model, question, answer, *lists))
    return cases


def cases_in(*names):
    files = (Path(__file__).with_name(f"{name}.txt") for name in names)
    return [case for file in files for case in read_cases(file)]


def half(*, sealed):
    """The open half of the varied questions, or the sealed half."""
    cases = cases_in("questions-varied")
    random.Random(SEED).shuffle(cases)
    return cases[len(cases) // 2 :] if sealed else cases[: len(cases) // 2]


SETS = {
    "earlier": partial(cases_in, "questions", "questions-later"),
    "open": partial(half, sealed=False),
    "sealed": partial(half, sealed=True),
    "analyst": partial(cases_in, "questions-analyst"),
    "analyst-sealed": partial(cases_in, "questions-analyst-sealed"),
    "voices": partial(cases_in, "questions-voices"),
    "blind": partial(cases_in, "questions-blind"),
    "blind-sealed": partial(cases_in, "questions-blind-sealed"),
}


def found_step(case, answer):
    return bool(answer.subject) and fold(answer.subject[0].label) in case.about


def grade(case, answer):
    """ "right"; "declined" if it says that it cannot tell, or offers several; else "wrong"."""
    if answer.readings:
        return "declined"
    if answer.verdict == "unknown" or case.answer == "unknown":
        agreed = answer.verdict == case.answer
        return "right" if agreed else "declined" if answer.verdict == "unknown" else "wrong"
    checks = (
        (answer.verdict or "-") in case.answer.split("/"),
        not case.about or found_step(case, answer),
        not case.steps or {fold(step.label) for step in answer.steps} == set(case.steps),
        all(fact in fold(answer.text) for fact in case.facts),
    )
    return "right" if all(checks) else "wrong"


def labels(library):
    found = []
    for procedure in library.catalog.procedures.values():
        steps = (step for step in procedure.chart.steps if not isinstance(step, Gateway))
        found += [procedure.name, *(step.label for step in steps if step.label)]
    return list(dict.fromkeys(found))


def bm25(library, question, analyse):
    """The label that BM25 ranks first for a whole question."""
    from rank_bm25 import BM25Okapi

    names = labels(library)
    ranker = BM25Okapi([analyse(name) or [""] for name in names])
    return fold(ranker.get_top_n(analyse(question), names, n=1)[0])


def stems(text):
    return [word.term for word in words(text)]


def measure(name, cases, folders, verbose):
    """Leaves out the questions on models that none of the folders has."""
    files = {c.model: f / c.model for c in cases for f in folders if (f / c.model).exists()}
    libraries = {model: ppl_rdf.load(file) for model, file in files.items()}
    cases = [case for case in cases if case.model in libraries]
    answers = [libraries[case.model].ask(case.question) for case in cases]
    grades = list(map(grade, cases, answers))
    for case, answer, mark in zip(cases, answers, grades, strict=True):
        if verbose and mark != "right":
            print(f"\n{mark}: {case.question}\n{answer}")
    naming = [(case, answer) for case, answer in zip(cases, answers, strict=True) if case.about]
    errors = [sum(not found_step(case, answer) for case, answer in naming)]
    for analyse in (tokens, stems):
        firsts = (bm25(libraries[case.model], case.question, analyse) for case, _ in naming)
        errors.append(sum(f not in case.about for f, (case, _) in zip(firsts, naming, strict=True)))
    marks = ("right", "declined", "wrong")
    shares = (f"{grades.count(mark)} ({grades.count(mark) / len(cases):.1%})" for mark in marks)
    return [name, len(cases), *shares, len(naming), *errors]


def speed(size):
    """Each kind of question in turn, about procedures picked at random."""
    with tempfile.TemporaryDirectory() as folder:
        made = generate(folder, size)
        library = ppl_rdf.load(folder)
    started = time.process_time()
    library.ask("What if it is overdue?")  # builds both indexes
    print(f"\nThe first question took {time.process_time() - started:.1f} s, to build the indexes.")
    forms = (
        "How do you {name}?",
        "What is involved in the {name} process?",
        "What comes after {task} in {name}?",
        "Who has to {task}?",
        "Must we {task} to {name}?",
        "Might we {task}?",
        "What if the {thing} is overdue?",
        "What does {task} need?",
    )
    chance, rows, everything = random.Random(SEED), [], []
    for form in forms:
        times = []
        for each in chance.sample(made, 25):
            task = " the ".join(chance.choice(each.tasks).words)
            started = time.process_time()
            library.ask(form.format(name=each.name, task=task, thing=each.words[2]))
            times.append(1000 * (time.process_time() - started))
        rows.append([form, statistics.median(times), max(times)])
        everything += times
    rows.append(
        ["all (target: a median under 100)", statistics.median(everything), max(everything)]
    )
    table(f"A question to {size:,} procedures", ["question", "median ms", "most ms"], rows)


def main():
    parser = options(__doc__)
    parser.add_argument("--only", choices=[*SETS, "speed"])
    parser.add_argument(
        "--verbose", action="store_true", help="print each answer that is not right"
    )
    arguments = parser.parse_args()
    folders = [ROOT, SHARED / "corpora", *filter(None, [arguments.checkouts])]
    rows = [
        measure(name, read(), folders, arguments.verbose)
        for name, read in SETS.items()
        if arguments.only in (None, name)
    ]
    if rows:
        header = ["set", "questions", "right (target 90%)", "declined", "wrong (target 2%)"]
        header += ["name a step", "our errors (target: half of BM25's)", "BM25's", "with our stems"]
        table("Model-labelled questions", header, rows)
    if arguments.only in (None, "speed"):
        speed(10_000)


if __name__ == "__main__":
    main()
