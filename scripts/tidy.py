"""tidy.py FILE...: runs clang-tidy on sources, several to a translation unit.

Most of its time goes into the standard headers, which a unit pays for once. A unit that fails is halved until single
files are left, so a clash between two files' private names costs time and is never reported.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build/release"
MOST_IN_A_UNIT = 8


def private_names(source: Path) -> set[str]:
    text = source.read_text()
    private = "".join(re.findall(r"^namespace \{$(.*?)^\}  // namespace$", text, re.DOTALL | re.MULTILINE))
    names = re.findall(r"^\w[^(={\n]*?(\w+)(?:\(| =| ?\{| :| final)", private, re.MULTILINE)
    return {*names, *re.findall(r"\bint (main|LLVMFuzzerTestOneInput)\(", text)}


def units_of(sources: list[Path]) -> list[list[Path]]:
    """Those of one folder and the same flags go together, unless they have a private name in common."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    flags = {Path(entry["file"]).resolve(): entry["command"].split(" -o ")[0] for entry in commands}
    alike: dict[tuple[Path, str], list[tuple[list[Path], set[str]]]] = defaultdict(list)
    for source in sources:
        names = private_names(source)
        units = alike[source.parent, flags.get(source, str(source))]
        unit = next((unit for unit in units if len(unit[0]) < MOST_IN_A_UNIT and names.isdisjoint(unit[1])), None)
        if unit is None:
            units.append(([], set()))
            unit = units[-1]
        unit[0].append(source)
        unit[1].update(names)
    return [files for units in alike.values() for files, _ in units]


def findings(unit: list[Path]) -> str:
    options = ["-Wno-unknown-warning-option", "-fno-caret-diagnostics", *(f"-include{source}" for source in unit[:-1])]
    command = [
        "clang-tidy-19",
        f"-p={BUILD}",
        "--quiet",
        *(f"--extra-arg={option}" for option in options),
        str(unit[-1]),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        return ""
    if len(unit) == 1:
        print(report := done.stdout + done.stderr or f"clang-tidy failed on {unit[0]}\n", end="", flush=True)
        return report
    return findings(unit[: len(unit) // 2]) + findings(unit[len(unit) // 2 :])


def main() -> None:
    units = units_of([Path(name).resolve() for name in sys.argv[1:]])
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        sys.exit(1 if "".join(pool.map(findings, units)) else 0)


if __name__ == "__main__":
    main()
