import pytest

from ppl_rdf.languages.xml import local_name, parse_xml
from ppl_rdf.model.diagnostics import InputError

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1", "windows-1252"])
def test_the_declared_encoding_is_used(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?><a name="Prüfen"/>'
    assert parse_xml(text.encode(encoding)).root.get("name") == "Prüfen"


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b'<a>\n<b name="Pr\xfcfen"/></a>', 2, "invalid bytes"),
        (b"<a>\n\n<b></a>", 3, "not well-formed"),
        (b"<a/><b/>", 1, "not well-formed"),
        (b"<a><p:b/></a>", 1, "prefix"),
        (b"", 1, "empty|no XML"),
        (b"<a>" * 300 + b"</a>" * 300, 1, "nested"),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e12;</a>'.encode(), 1, "too much text"),
        (b"<a>" + b'<b xmlns:v="a b"/>' * 300 + b"\n<c></a>", 2, "not well-formed"),
    ],
    ids=lambda given: str(given)[:20],
)
def test_a_fault_has_its_line_and_cause(data, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        parse_xml(data)
    assert raised.value.diagnostics[0].position.line == line


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY e SYSTEM "{text}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % p SYSTEM "{dtd}"> %p;]'],
)
def test_no_other_file_is_read(tmp_path, doctype):
    text, dtd = tmp_path / "text", tmp_path / "entities.dtd"
    text.write_text("private")
    dtd.write_text('<!ENTITY e "private">')
    declared = doctype.format(text=text.as_uri(), dtd=dtd.as_uri())
    with pytest.raises(InputError, match="external entities are never loaded"):
        parse_xml(f"<!DOCTYPE a {declared}><a>&e;</a>".encode())


def test_what_real_tools_write_is_accepted():
    root = parse_xml(b'<!DOCTYPE a [<!ENTITY e "x">]><a xmlns="my space">&e;<!-- -->y</a>').root
    assert (local_name(root), root.text) == ("a", "xy")


def test_lines_are_right_in_a_long_file():
    document = parse_xml(b"<a>\n" + b"<b/>\n" * 70_000 + b"<c/><d/></a>")
    assert [document.position(element).line for element in document.root[-3:]] == [
        70_001,
        70_002,
        70_002,
    ]


def test_lines_that_end_in_a_carriage_return_alone_are_counted():
    document = parse_xml(b"<a>\r\r<b/></a>")
    assert document.position(document.root[0]).line == 3
