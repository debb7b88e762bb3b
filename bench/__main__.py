"""python3 -m bench [SUITE...]: runs the suites, or all, and rewrites their sections of docs/performance.md."""

import importlib
import pkgutil
import re
import sys

from bench import suites
from bench.harness import ROOT, Unavailable, describe_machine

PAGE = ROOT / "docs/performance.md"


def with_section(page: str, title: str, body: str) -> str:
    section = f"## {title}\n\n{body.strip()}\n\n"
    old = re.search(rf"^## {re.escape(title)}\n.*?(?=^## |\Z)", page, re.DOTALL | re.MULTILINE)
    page = page[: old.start()] + section + page[old.end() :] if old else f"{page}\n{section}"
    return page.rstrip() + "\n"


def main(wanted: list[str]) -> None:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    if unknown := set(wanted) - set(known):
        sys.exit(f"no suite is called {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    for name in wanted or known:
        suite = importlib.import_module(f"bench.suites.{name}")
        try:
            body = f"{suite.measure().strip()}\n\nMeasured by `make bench SUITES={name}` on {describe_machine()}."
        except Unavailable as reason:
            print(f"{name} was not run: {reason}", file=sys.stderr)
            continue
        print(f"## {suite.TITLE}\n\n{body}\n")
        PAGE.write_text(with_section(PAGE.read_text(), suite.TITLE, body))


main(sys.argv[1:])
