import pytest

from tests.command import ppl
from tests.gate.repositories import SHIPPING, SOUND, check, write


def severities(*arguments):
    status, findings = check(*arguments)
    return status, {(each["file"], each["code"]): each["severity"] for each in findings}


def test_a_severity_decides_the_exit_code_either_way():
    write("a.bpmn", SHIPPING)
    write("ppl.toml", '[severity]\ndeadlock = "warning"\ndead-step = "off"')
    assert severities() == (0, {("a.bpmn", "deadlock"): "warning"})
    write("a.bpmn", SOUND.replace(' name="Pack goods"', ""))
    assert severities() == (0, {})
    write("ppl.toml", '[severity]\nlabel-required = "error"')
    assert severities() == (1, {("a.bpmn", "label-required"): "error"})


@pytest.mark.parametrize(
    ("pattern", "fitting"),
    [
        ("old", "old/a old/deep/a"),
        ("./old/", "old/a old/deep/a"),
        ("old/*.bpmn", "old/a"),
        ("old\\deep", "old/deep/a"),
        ("*.bpmn", "a"),
        ("**/a.bpmn", "a old/a old/deep/a older/a"),
        ("**/deep/**", "old/deep/a"),
        ("deep", ""),
    ],
)
def test_a_table_is_for_the_paths_below_ppl_toml_that_fit_it(pattern, fitting, monkeypatch):
    names = {"a", "old/a", "old/deep/a", "older/a"}
    for name in names:
        write(f"top/{name}.bpmn", SHIPPING)
    write("top/ppl.toml", f"[severity.'{pattern}']\ndeadlock = 'off'")
    for argument, prefix in (("top", "top/"), (".", "")):
        left = {file for file, code in severities(argument)[1] if code == "deadlock"}
        assert left == {f"{prefix}{name}.bpmn" for name in names - set(fitting.split())}
        monkeypatch.chdir(argument)


@pytest.mark.parametrize("more", [(), ("--jobs=1",)])
def test_later_tables_and_single_codes_win_and_all_switches_nothing_on(more):
    for name in ("a", "new/a", "new/strict"):
        write(f"{name}.bpmn", SHIPPING.replace('"shipping"', f'"{len(name)}"'))
    write(
        "ppl.toml",
        """[severity.new]
        dead-step = "error"
        all = "warning"
        [severity."new/strict.bpmn"]
        style = "error"
        dead-step = "off"
        """,
    )
    assert severities(*more)[1] == {
        ("a.bpmn", "deadlock"): "error",
        ("a.bpmn", "dead-step"): "warning",
        ("new/a.bpmn", "deadlock"): "warning",
        ("new/a.bpmn", "dead-step"): "error",
        ("new/strict.bpmn", "deadlock"): "warning",
        ("new/strict.bpmn", "no-bpmndi"): "error",
    }


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('[severity]\n\ndedlock = "off"', "3: error: no finding is named 'dedlock'; did you mean"),
        ('[severity]\ndeadlock = "off"\n[severity.a]\ndeadlock = 2', "4: error: deadlock must be"),
        ('severity = "error"', "1: error: severity must be a table"),
        ('[severity.a.bpmn]\nall = "off"', '1: error: put a path in quotes: [severity."a.bpmn"]'),
        pytest.param("a = " + "9" * 5000, " error: a number here is too long", id="long"),
        ("baseline = true", "1: error: baseline must be a string"),
    ],
)
def test_a_slip_in_the_settings_is_refused_with_its_line(settings, said):
    write("a.bpmn", SOUND)
    write("ppl.toml", settings)
    ran = ppl("check")
    assert (ran.status, ran.out) == (2, "")
    assert f"ppl.toml:{said}" in ran.err
