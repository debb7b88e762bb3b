from bench.harness import PROGRAM, ROOT, duration, output, scratch, seconds, table

TITLE = "Reports"


def row(jobs: int) -> list[str]:
    folder, page = scratch(f"report-{jobs}"), scratch(f"report-{jobs}.html")
    sizes = [f"--set=workload.generator.0.{setting}" for setting in (f"jobs={jobs}", "users=1000")]
    output([PROGRAM, "simulate", ROOT / "examples/generated.toml", *sizes, "--out", folder])
    written = seconds([PROGRAM, "report", folder, "--out", page], runs=3)
    opened = float(output(["node", ROOT / "web/bench/open.js", page]))
    return [f"{jobs:,}", duration(written), f"{page.stat().st_size / 1e6:.1f} MB", duration(opened)]


def measure() -> str:
    output([ROOT / "scripts/install-web-tools"])
    method = (
        "`gridwright report` on the result folder of generated jobs of 1,000 users. Opening is the time in headless\n"
        "Chromium until every chart is drawn."
    )
    return method + "\n\n" + table(["Jobs", "Written in", "Size", "Opens in"], map(row, (10**4, 10**5, 10**6)))
