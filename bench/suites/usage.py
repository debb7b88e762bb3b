"""Usage per user from large accounting logs, against mawk and DuckDB."""

import shutil
from collections.abc import Callable
from pathlib import Path

from bench.accounting_logs import SACCT_HEADER, Job, lsf_records, sacct_rows, write_log
from bench.harness import PROGRAM, Command, Unavailable, duration, output, peak_bytes, result, scratch, seconds, table

TITLE = "Usage reports"
RUNS = 5

SACCT_AWK = (
    'NR > 1 && !index($1, ".") { n = split($9, t, /[-:]/); '
    "s[$2] += $12 * (t[n] + 60 * t[n - 1] + 3600 * t[n - 2] + (n > 3 ? 86400 * t[1] : 0)) } "
    'END { for (u in s) printf "%s,%.0f\\n", u, s[u] }'
)
LSF_AWK = '$11 > 0 { s[$12] += $7 * ($3 - $11) } END { for (u in s) printf "%s,%.0f\\n", u, s[u] }'
SACCT_SQL = (
    "SELECT \"User\", sum(AllocCPUS * date_diff('second', Start, \"End\")) FROM read_csv('{}', delim = '|', "
    "quote = '', nullstr = 'None', types = {{'JobID': 'VARCHAR', 'Start': 'TIMESTAMP'}}) "
    "WHERE NOT contains(JobID, '.') AND Start IS NOT NULL GROUP BY 1"
)


def duckdb() -> Path:
    """Debian 12 has no DuckDB."""
    program = Path(shutil.which("duckdb") or scratch("duckdb") / "bin/duckdb")
    if not program.exists():
        if not shutil.which("micromamba"):
            raise Unavailable("install duckdb, or micromamba to fetch it with")
        output(["micromamba", "create", "-qy", "--prefix", scratch("duckdb"), "--channel", "conda-forge", "duckdb-cli"])
    return program


def peer_seconds(command: Command, core_seconds: int) -> float:
    """A peer counts only if its answer is right."""
    assert sum(int(line.split(",")[1]) for line in output(command).split()) == core_seconds, command
    return seconds(command, RUNS)


def row(
    name: str, header: str, lines_of: Callable[[Job], list[str]], lines: int, peers: Callable[[Path], list[Command]]
) -> list[str]:
    log, small = scratch(name), scratch(f"small-{name}")
    jobs, core_seconds = write_log(log, header, lines_of, lines)
    few_jobs, _ = write_log(small, header, lines_of, 100)
    command = [PROGRAM, "usage", log]
    assert result(command)["total"]["core_seconds"] == core_seconds
    ours = seconds(command, 3 * RUNS)
    theirs = [peer_seconds(peer, core_seconds) for peer in peers(log)]
    growth = (peak_bytes(command) - peak_bytes([PROGRAM, "usage", small])) / (jobs - few_jobs)
    compared = [f"{duration(time)} ({time / ours:.1f}x)" for time in theirs]
    size = f"{name}, {lines:,} lines, {log.stat().st_size / 1e6:.0f} MB"
    return [size, duration(ours), *[*compared, ""][:2], f"{growth:.0f} B"]


def measure() -> str:
    def sacct_peers(log: Path) -> list[Command]:
        return [["mawk", "-F|", SACCT_AWK, log], [duckdb(), "-csv", "-noheader", "-c", SACCT_SQL.format(log)]]

    rows = [
        row("sacct", SACCT_HEADER, sacct_rows, 1_000_000, sacct_peers),
        row("lsb.acct", "", lsf_records, 300_000, lambda log: [["mawk", LSF_AWK, log]]),
    ]
    return f"""
Usage per user from generated logs: the median wall time of the whole process, and in brackets how many times as long
a peer takes. The peers only sum core-seconds, and mawk reads no host lists. Gridwright also checks every record, looks
for duplicates and computes its other figures. Memory is the growth of the peak resident size, for each job.

{table(["Log", "Gridwright", "mawk", "DuckDB", "Memory a job"], rows)}
"""
