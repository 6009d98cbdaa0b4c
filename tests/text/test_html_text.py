import pytest

from ppl_rdf.text.html_text import prose
from tests.command import load_text
from tests.web.models import chain


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<p>Check it.</p><p>Then <b>sign</b>.</p>", "Check it. Then sign."),
        ('<UL class="x"><LI>R&amp;D</LI><LI>a&nbsp;&lt; b</LI></UL>', "R&D a < b"),
        ("One<br/>two", "One two"),
        ("Write to <name> if a < b & c > d\nR&amp;D", "Write to <name> if a < b & c > d\nR&amp;D"),
    ],
)
def test_html_loses_its_tags_and_other_text_nothing(written, shown):
    assert prose(written) == shown


def test_answers_and_searches_have_the_words_and_not_the_tags(tmp_path):
    note = "<documentation>&lt;p>Use &lt;strong>soap&lt;/strong>.&lt;/p></documentation>"
    model = chain("Laundry", ["Wash"]).replace('"Wash"/>', f'"Wash">{note}</task>')
    library = load_text(tmp_path, model, "a.bpmn")
    assert "of “Laundry”. Use soap." in str(library.ask("How do you wash?"))
    assert [library.find(keyword=word).total for word in ("soap", "strong")] == [1, 0]
