"""Faults in the source that neither the compiler nor the linker reports."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_no_two_types_share_a_name():
    """The linker would give both the same destructor."""
    homes = defaultdict(list)
    for path in [*ROOT.glob("src/**/*.?pp"), *ROOT.glob("apps/*.?pp")]:
        text = re.sub(r"^namespace \{$.*?^\}  // namespace$", "", path.read_text(), flags=re.DOTALL | re.MULTILINE)
        scopes = []
        for line in text.splitlines():
            if opened := re.fullmatch(r"namespace ([\w:]+) \{", line):
                scopes.append(opened[1])
            elif line.startswith("}  // namespace "):
                scopes.pop()
            elif defined := re.match(r"(?:struct|class|enum class) (\w+) (?:final |: .*)*\{", line):
                homes["::".join([*scopes, defined[1]])].append(str(path.relative_to(ROOT)))
    assert "gridwright::JobTable" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
