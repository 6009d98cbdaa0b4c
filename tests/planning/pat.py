"""A small interpreter of the subset of CSP# that we write. It rejects any other text."""

import heapq
import keyword
import re
from itertools import count, product

NAME = r"[A-Za-z_]\w*"


def _python(expression):
    assert re.fullmatch(r"[\w\s()\[\]=!<>&|+*-]+", expression), expression
    text = expression.replace("&&", " and ").replace("||", " or ")
    return re.sub(r"!(?!=)", " not ", text).strip()


def _block(statements):
    lines, depth = [], 0
    for line in map(str.strip, statements.strip().splitlines()):
        if test := re.fullmatch(r"if \((.*)\) \{", line):
            lines.append(" " * depth + f"if {_python(test[1])}:")
            depth += 1
        elif line == "}":
            depth -= 1
        else:
            assert re.fullmatch(rf"{NAME}(\[\w+\])* = [^=]*;", line), line
            lines.append(" " * depth + _python(line[:-1]))
    assert depth == 0
    return compile("\n".join(lines), "block", "exec")


def _expression(text):
    return compile(_python(text), "expression", "eval")


def _zeros(sizes):
    return [_zeros(sizes[1:]) for _ in range(sizes[0])] if sizes else 0


def _convert(value, kind):
    return (
        kind(_convert(each, kind) for each in value) if isinstance(value, list | tuple) else value
    )


class Model:
    def __init__(self, text):
        self._text = re.sub(r"//.*", "", text)
        self._text = re.sub(
            rf"\b({'|'.join(set(keyword.kwlist) - {'if', 'assert', 'with'})})\b",
            r"\1_py",
            self._text,
        )
        self.constants = {"true": True, "false": False}
        self.variables, self.processes, declared = {}, {}, []
        for (value,) in self._take(r"#define BOUND (-?\d+);"):
            self.constants["BOUND"] = int(value)
        for (names,) in self._take(r"enum \{(.*)\};"):
            declared += names.split(", ")
            self.constants |= {name: n for n, name in enumerate(names.split(", "))}
        for name, sizes in self._take(rf"var ({NAME})((?:\[\d+\])+| = 0);"):
            declared.append(name)
            self.variables[name] = _zeros([int(n) for n in re.findall(r"\[(\d+)", sizes)])
        ((first,),) = self._take(r"(?s)Ini\(\) = initial\{(.+?)\} -> Trans\(\);")
        ((guard, options),) = self._take(r"(?s)Trans\(\) = (?:\[([^\n]*)\] )?\(\n(.*?)\n\);")
        process = (
            rf"({NAME})\((.*)\) = \[(.*)\]\n  ({NAME})[.\w]*(?:\{{((?s:.+?))\}})? -> Trans\(\);"
        )
        for name, parameters, test, event, body in self._take(process):
            declared += [name, event]
            self.processes[name] = (re.findall(NAME, parameters), _expression(test), _block(body))
        assert self._take(r"Plan\(\) = Ini\(\);")
        ((goal,),) = self._take(r"#define goal (\(.*\));")
        ((self.aim, metric),) = self._take(r"#assert Plan\(\) reaches goal with (min|max)\((.*)\);")
        assert self._take(
            r"#define overflows \(overflow == 1\);\n#assert Plan\(\) reaches overflows;"
        )
        self.overflows = False
        assert not self._text.strip(), self._text
        assert len(set(declared)) == len(declared)
        assert all(re.fullmatch(NAME, name) for name in declared)
        self.first, self.guard = _block(first), _expression(guard or "true")
        self.goal, self.metric = _expression(goal), _expression(metric)
        self.calls = [call for option in options.split("\n") for call in self._calls(option)]

    def _take(self, pattern):
        found = [match.groups("") for match in re.finditer(pattern, self._text)]
        self._text = re.sub(pattern, "", self._text)
        return found

    def _calls(self, option):
        option = option.strip().removeprefix("[] ")
        ranges = re.findall(rf"({NAME}):\{{(\d+)\.\.(\d+)\}}", option)
        name, arguments = re.fullmatch(rf"(?:\(\[\] .* @ )?({NAME})\(([^)]*)\)\)?", option).groups()
        parameters, test, body = self.processes[name]
        assert parameters == re.findall(NAME, arguments) == [name for name, _, _ in ranges]
        for values in product(*(range(int(low), int(high) + 1) for _, low, high in ranges)):
            yield dict(zip(parameters, values, strict=True)), test, body

    def _run(self, block, state, arguments):
        scope = {name: _convert(value, list) for name, value in state.items()} | arguments
        exec(block, self.constants, scope)
        return {name: _convert(scope[name], tuple) for name in state}

    def optimum(self, bound=None, counters=("total_cost", "total_time", "time_cost")):
        """What the assertion reports. Of states alike but for the counters, the best is kept."""
        if bound is not None:
            self.constants["BOUND"] = bound
        sign, tie, best = 1 if self.aim == "min" else -1, count(), {}
        assert not eval(self.goal, self.constants, self.variables)
        queue, found = [(0, 0, self._run(self.first, self.variables, {}))], []
        while queue:
            state = heapq.heappop(queue)[2]
            value = sign * eval(self.metric, self.constants, state)
            key = tuple(each for name, each in state.items() if name not in counters)
            if key in best and best[key] <= value:
                continue
            best[key], scope = value, self.constants | state
            self.overflows |= bool(state["overflow"])
            found += [value] * bool(eval(self.goal, scope))
            for arguments, test, body in self.calls if eval(self.guard, scope) else ():
                if eval(test, scope, arguments):
                    after = self._run(body, state, arguments)
                    priority = sign * eval(self.metric, self.constants, after)
                    heapq.heappush(queue, (priority, next(tie), after))
        return sign * min(found) if found else None
