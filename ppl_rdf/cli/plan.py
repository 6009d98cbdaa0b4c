"""Find an optimal plan for a PDDL problem, or prove that there is none."""

import argparse
import sys

from ppl_rdf.planning import DEFAULT_BUDGET, ENGINES, Plan, Planner, PlanVerdict, read_instance
from ppl_rdf.saving import refuse_overwrite, save_file


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("domain", metavar="DOMAIN")
    parser.add_argument("problem", metavar="PROBLEM")
    parser.add_argument(
        "--bound", type=float, metavar="COST", help="the worst value that the metric may have"
    )
    parser.add_argument(
        "--budget",
        type=int,
        default=DEFAULT_BUDGET,
        metavar="STATES",
        help="how many states the built-in search may reach (default: %(default)s, "
        "which take some 320 MB for a small problem)",
    )
    parser.add_argument("--engine", choices=ENGINES, default=ENGINES[0])
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--json", action="store_true")
    shape.add_argument(
        "--to", metavar="FORMAT", help="write the plan as a procedure, as `ppl convert` would"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="an extension such as .bpmn implies --to"
    )
    parser.add_argument("--base", metavar="IRI", help="what every minted IRI begins with")


def run(arguments: argparse.Namespace) -> int:
    target = None if arguments.output == "-" else arguments.output
    refuse_overwrite([target], [arguments.domain, arguments.problem])
    language = _language(arguments, target)
    instance = read_instance(arguments.domain, arguments.problem)
    for remark in instance.remarks:
        print(remark, file=sys.stderr)
    plan = Planner().solve(
        instance, bound=arguments.bound, budget=arguments.budget, engine=arguments.engine
    )
    solved = plan.verdict is PlanVerdict.SOLVED
    text = f"{plan.to_json()}\n" if arguments.json else str(plan)
    if not solved and (language or target) and not arguments.json:
        print(f"ppl: {plan.summary}", file=sys.stderr)
    elif language:
        _write_procedure(plan, language, target, arguments.base)
    elif target:
        save_file(target, [text])
    else:
        sys.stdout.write(text)
    return 0 if plan.optimal else 1


def _language(arguments: argparse.Namespace, target: str | None) -> str | None:
    """The format of the procedure that is wanted, if one is."""
    if arguments.json or not (arguments.to or target):
        return None
    from ppl_rdf.languages.registry import WRITABLE, by_extension, by_name

    found = (
        by_name(arguments.to, WRITABLE) if arguments.to else by_extension(target or "", WRITABLE)
    )
    return found and found.name


def _write_procedure(plan: Plan, language: str, target: str | None, base: str | None) -> None:
    from ppl_rdf.cli.output import report
    from ppl_rdf.loader import load

    library = load(plan.to_source(), base=base)
    if target:
        report(library.save(target, language))
    else:
        pieces, losses = library.convert(language)
        report(losses)
        sys.stdout.writelines(pieces)
