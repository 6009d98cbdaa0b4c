import ppl_rdf
from ppl_rdf.web.site.procedure_page import ProcedurePage
from ppl_rdf.web.site.references import References
from tests.behaviour.rules.policies import diagram, process


def test_a_task_that_waits_in_vain_for_another_pool_never_occurs(tmp_path):
    pools = process("a", "open hear ask"), process("b", "take reply")
    library = ppl_rdf.load(diagram(tmp_path, *pools, flows=["a_ask b_take", "b_reply a_hear"]))
    result = library.check().results[0]
    page = ProcedurePage(library.analysis, References(library.catalog, ()), result, str)
    shown = {task.label: occurs for occurs, tasks in page.occurrences() for task in tasks}
    assert "ask" in [each.step.label for each in page.dead_steps()]
    assert shown["ask"] == "never" and shown["open"] != "never"
