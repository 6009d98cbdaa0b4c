import ppl_rdf
from tests.external import shared


def test_both_engines_agree_on_all_real_bpmn_and_spark(checkout):
    for folder in (shared("corpora/bpmn"), checkout("spark") / "src"):
        library = ppl_rdf.load(folder, keep_going=True)
        ours, theirs = (library.validate(engine=engine) for engine in ("shacl", "pyshacl"))
        assert ours.violations == theirs.violations == ()
        assert ours.warnings == theirs.warnings
