"""Decision tables of 2,000 rows and 20 inputs, read and checked by `ppl check`."""

import random
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

import ppl_rdf
from benchmarks.timing import PPL, options, processes, table

ROWS, INPUTS = 2000, 20


def partition(rng):
    """Rows that cut the whole space up, so that no search can stop at a fault."""
    boxes = [[(0, 10**6)] * INPUTS]
    while len(boxes) < ROWS:
        box, axis = boxes.pop(0), rng.randrange(INPUTS)
        low, high = box[axis]
        cut = rng.randint(low + (high - low) // 3, high - (high - low) // 3)
        boxes += [[*box[:axis], part, *box[axis + 1 :]] for part in ((low, cut), (cut, high))]
    rng.shuffle(boxes)
    return [[_range(*each) for each in box] for box in boxes]


def _range(low, high):
    if high == 10**6:
        return f">= {low}" if low else "-"
    return f"[{low}..{high})" if low else f"< {high}"


def scattered(rng):
    """Rows that overlap at random, in which no two cells are alike."""

    def cell():
        return _range(rng.randrange(1, 4 * 10**5), rng.randrange(6 * 10**5, 10**6))

    return [[cell() for _ in range(INPUTS)] for _ in range(ROWS)]


def dmn(rows, policy):
    def cells(tag, texts):
        return "".join(f"<{tag}><text>{escape(text)}</text></{tag}>" for text in texts)

    inputs = "".join(f"<input>{cells('inputExpression', [f'x{n}'])}</input>" for n in range(INPUTS))
    rules = "\n".join(
        f"<rule>{cells('inputEntry', row)}{cells('outputEntry', [str(n)])}</rule>"
        for n, row in enumerate(rows)
    )
    return (
        '<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/"><decision id="d">'
        f'<decisionTable hitPolicy="{policy}">{inputs}<output/>{rules}</decisionTable>'
        "</decision></definitions>"
    )


def main():
    options(__doc__).parse_args()
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.dmn"
        for shape, policy in ((partition, "UNIQUE"), (partition, "FIRST"), (scattered, "FIRST")):
            file.write_text(dmn(shape(random.Random(1)), policy))
            (ran,) = processes([PPL, "check", str(file)], rounds=2, allowed=(0, 1))
            (result,) = ppl_rdf.load(file).check().tables
            lines.append((shape.__name__, policy, ran.cpu, "at most 5", result.verdict))
    table("Large tables", ("rows", "hit policy", "CPU seconds", "target", "verdict"), lines)


if __name__ == "__main__":
    main()
