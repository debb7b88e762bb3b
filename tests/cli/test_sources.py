"""Faults of the sources that neither compiler nor linker reports."""

import re
from collections import defaultdict


def test_no_two_headers_define_one_type(gridwright):
    """The linker would keep one type's functions, and call them on the other."""
    homes = defaultdict(list)
    for header in (gridwright.root / "src").rglob("*.hpp"):
        namespace = ""
        pattern = r"^(namespace|struct|class|enum class) ([\w:]*\w)(?: [^;\n]*)?\{"
        for kind, name in re.findall(pattern, header.read_text(), re.MULTILINE):
            if kind == "namespace":
                namespace = name
            else:
                homes[f"{namespace}::{name}"].append(header.name)
    assert len(homes) > 100
    assert {name: headers for name, headers in homes.items() if len(headers) > 1} == {}
