"""Rules across files, whose processes are joined by the names of messages."""

from itertools import pairwise

import pytest

import ppl_rdf

PRECEDED = 'every "Pay" is preceded by an "Approve"'
FOLLOWED = 'every "Approve" is followed by a "Pay"'
_EVENTS = {"^": "startEvent", "?": "intermediateCatchEvent", "!": "intermediateThrowEvent"}
_EVENTS |= {"$": "endEvent"}


def process(name, paths):
    """`^m` starts on the message m, `?m` awaits it, `!m` and `$m` send it, and `+x` is a choice."""
    chains = [path.split() for path in paths.split(",")]
    ids = {word: f"n{n}" for n, word in enumerate(dict.fromkeys(w for c in chains for w in c))}
    parts, messages = [], set()
    for word, at in ids.items():
        mark, rest = word[0], word[1:]
        if mark in _EVENTS:
            messages.add(rest)
            inner = f'<messageEventDefinition messageRef="{rest}"/>' if rest else ""
            parts.append(f'<{_EVENTS[mark]} id="{at}">{inner}</{_EVENTS[mark]}>')
        elif mark == "+":
            parts.append(f'<exclusiveGateway id="{at}"/>')
        elif mark == "@":
            parts.append(f'<callActivity id="{at}" calledElement="{rest}"/>')
        else:
            parts.append(f'<task id="{at}" name="{word}"/>')
    for chain in chains:
        pairs = pairwise(chain)
        parts += (f'<sequenceFlow sourceRef="{ids[a]}" targetRef="{ids[b]}"/>' for a, b in pairs)
    declared = "".join(f'<message id="{each}" name="{each}"/>' for each in messages if each)
    return (
        f'<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">{declared}'
        f'<process id="{name}" name="{name}">{"".join(parts)}</process></definitions>'
    )


def checked(folder, rule, *processes):
    for name, paths in zip("ABC", processes, strict=False):
        (folder / f"{name}.bpmn").write_text(process(name, paths))
    (folder / "r.rules").write_text(rule)
    (result,) = ppl_rdf.load(folder).check_rules(folder / "r.rules").results
    return result


@pytest.mark.parametrize(
    ("rule", "processes", "verdict"),
    [
        (PRECEDED, ["^ Approve $m", "^m Pay $"], "holds"),
        (PRECEDED, ["^ Approve !m $", "^ ?m Pay $"], "holds"),
        (PRECEDED, ["^ Approve $m", "^m Note $n", "^n Pay $"], "holds"),
        (PRECEDED, ["^ Approve @C $", "^m Pay $", "^ !m $"], "holds"),
        (PRECEDED, ["^ Approve $m", "^m Pay +x $, +x $m"], "holds"),
        (PRECEDED, ["^ !m Approve $", "^m Pay $"], "broken"),
        (PRECEDED, ["^ +x Approve $m, +x $m", "^m Pay $"], "broken"),
        (PRECEDED, ["^ Approve $m", "^m Pay $", "^ $m"], "broken"),
        (PRECEDED, ["^ Approve $n", "^m Pay $"], "broken"),
        (PRECEDED, ["^ Approve $m", "^m Pay $, ^ Pay"], "broken"),
        (PRECEDED, ["^ Approve $m", "^ Pay ?m $"], "broken"),
        (PRECEDED, ["^ Approve $m", "^m Pay $", "^ @B $"], "broken"),
        (FOLLOWED, ["^ Approve $m", "^m Pay $"], "holds"),
        (FOLLOWED, ["^ Approve $m", "^m $n", "^n Pay $"], "holds"),
        (FOLLOWED, ["^ Approve +x $m, +x $", "^m Pay $"], "broken"),
        (FOLLOWED, ["^ Approve $m", "^m +x Pay $, +x $"], "broken"),
        (FOLLOWED, ["^ Approve $m", "^ ?m Pay $"], "unknown"),
        (FOLLOWED, ["^ Approve $m", "^m Pay $", "^ ?m $"], "unknown"),
        (FOLLOWED, ["^ !m Approve $", "^m Pay $"], "broken"),
        ('an "Approve" must occur', ["^ Approve $m", "^m Pay $"], "holds"),
        ('a "Pay" must occur', ["^ Approve $m", "^m Pay $"], "holds"),
        ('a "Pay" occurs at most once', ["^ Pay $m", "^m Pay $"], "unknown"),
        ('a "Pay" occurs at most once', ["^ Approve $m", "^m Pay $"], "holds"),
    ],
)
def test_a_rule_follows_messages_between_files(tmp_path, rule, processes, verdict):
    assert checked(tmp_path, rule, *processes).verdict == verdict


def test_a_result_that_rests_on_a_name_says_so(tmp_path):
    assert "only between the models that name it: the message 'm'" in str(
        checked(tmp_path, PRECEDED, "^ Approve $m", "^m Pay $")
    )


def test_names_make_no_deadlock(tmp_path):
    checked(tmp_path, PRECEDED, "^ ?n Approve $m", "^ ?m Pay $n")
    assert {each.verdict for each in ppl_rdf.load(tmp_path).check().results} == {"sound"}
