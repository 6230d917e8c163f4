"""Times every algorithm, model and command of an installed lockstep, and ranks them by distance from their limit.

docs/performance.md says what the limits are.
"""

import argparse
import contextlib
import csv
import json
import math
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import TWO_RANKS, Word, output_of
from survey_jobs import Job, all_jobs, sized

SCALES = {"small": 0.1, "large": 1, "tenfold": 10}
MOST_SECONDS = 30
Row = dict[str, Any]


@dataclass
class Installed:
    program: Path
    timed: Path
    machine: dict[str, float]  # of one core
    listed: dict[str, list[str]]
    loops: dict[str, Row] = field(default_factory=dict)

    @staticmethod
    def of(build: Path, prefix: Path) -> "Installed":
        output_of(["cmake", "--install", build, "--prefix", prefix])
        source = Path(__file__).resolve().with_name("library")
        output_of(["cmake", "-S", source, "-B", prefix / "timed", f"-DCMAKE_PREFIX_PATH={prefix}"])
        output_of(["cmake", "--build", prefix / "timed"])
        machine = json.loads(output_of([build / "machine_limits"]))
        program = prefix / "bin/lockstep"
        listed = json.loads(output_of([program, "list", "--json"]))
        return Installed(program, prefix / "timed/timed", machine, {kind: list(listed[kind]) for kind in listed})

    def stored(self, graph: str) -> str:
        if graph.split(":")[0] not in self.listed["generators"]:
            return graph
        file = Path(re.sub(r"\W", "-", graph) + ".lsg")
        if not file.exists():
            self.command(["generate", graph, "--output", str(file)])
        return str(file)

    def command(self, words: list[str], ranks: int = 1, threads: int = 1) -> Row:
        """`seconds` is the program's own phase where there is one, and `whole` the process's time."""
        launcher = TWO_RANKS if ranks == 2 else []
        began = time.perf_counter()
        result = json.loads(output_of([*launcher, self.program, *words, "--threads", threads, "--json"], MOST_SECONDS))
        whole = time.perf_counter() - began
        seconds = result["seconds"][words[0]] if words[0] in ("run", "train") else whole
        return {"seconds": seconds, "whole": whole, "megabytes": result.get("peak_memory_mb")}

    def library(self, words: list[str]) -> Row:
        arguments: list[Word] = [word for word in words if word not in ("--graph", "--data")]
        return dict(json.loads(output_of([self.timed, *arguments], MOST_SECONDS)))

    def bare_loops(self, graph: str) -> Row:
        if graph not in self.loops:
            self.loops[graph] = self.library(["loops", "-", graph])
        return self.loops[graph]

    def limit(self, counted: Row, graph: str) -> tuple[float, float]:
        """The least seconds, and the work that they are for."""
        if "multiply_adds" in counted:
            products = 2 * counted["multiply_adds"] / self.machine["gflops"]
            seconds = (products + 4 * counted["link_floats"] / self.machine["read_gb_per_s"]) / 1e9
            return seconds, seconds
        loops = self.bare_loops(graph)
        words = max(counted.get("messages", 0), counted.get("bits", 0) / 64, loops["ports"])
        passes = words / loops["ports"]
        return min(passes * loops["wave"], max(passes, counted.get("rounds") or math.inf) * loops["sweep"]), words


def filled(words: str, n: int, graph: str) -> list[str]:
    return sized(words, n).replace("GRAPH", graph).split()


def survey(lockstep: Installed, job: Job) -> Row:
    is_program = job.name.split()[0] in lockstep.listed["algorithms"] + lockstep.listed["models"]
    row: Row = {"job": job.name, "kind": job.words.split()[0] if is_program else "command", "n": job.large}
    for scale, factor in SCALES.items():
        n = round(job.large * factor)
        graph = lockstep.stored(sized(job.graph, n))
        if job.file:
            Path("given.toml").write_text(job.file.format(seeds=list(range(n))))
        if "inputs.csv" in job.words:
            Path("inputs.csv").write_text("node,value\n" + "".join(f"{node},{node % 100}\n" for node in range(n)))
        if job.before:
            lockstep.command(filled(job.before, n, graph))
        timed = lockstep.command(filled(job.words, n, graph))
        row |= {f"{scale} command": timed["seconds"], f"{scale} whole": timed["whole"]}
        if timed["megabytes"]:
            row[f"{scale} MB"] = timed["megabytes"]
        counted = lockstep.library(filled(job.words, n, graph)) if is_program else {}
        if counted:
            row[f"{scale} library"] = counted["seconds"]
        if counted or graph:
            row[f"{scale} limit"], row[f"{scale} work"] = lockstep.limit(counted, graph)
    row["2 threads"] = lockstep.command(filled(job.words, n, graph), threads=2)["seconds"]
    if not job.launches:
        row["2 ranks"] = lockstep.command(filled(job.words, n, graph), ranks=2)["seconds"]

    large, tenfold = (min(row[f"{s} command"], row.get(f"{s} library", 1e9)) for s in ("large", "tenfold"))
    needed = row["tenfold work"] / row["large work"] if "tenfold limit" in row else 10**job.exponent
    row |= {"growth": tenfold / large, "needed growth": needed}
    if "tenfold limit" in row:
        row["over limit"] = tenfold / row["tenfold limit"]
    return row


def print_ranking(rows: list[Row]) -> None:
    shown = ["over limit", "growth", "needed growth", "small whole", "tenfold whole", "tenfold command"]
    shown += ["tenfold library", "2 threads", "2 ranks", "large MB", "tenfold MB"]
    print(f"{'':44}", *(f"{name:>15}" for name in shown))
    for row in sorted(rows, key=lambda row: (row["kind"], -row.get("over limit", 0))):
        print(f"{row['job']:44}", *(f"{row[name]:15.3g}" if name in row else " " * 15 for name in shown))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", default="", help="a regular expression for the names of the jobs to run")
    parser.add_argument("--csv", type=Path, help="write every figure there")
    options = parser.parse_args()
    build = options.build.resolve()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

    rows, failures = [], []
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        lockstep = Installed.of(build, Path(scratch, "prefix"))
        for job in all_jobs(lockstep.listed):
            if re.search(options.only, job.name):
                try:
                    rows.append(survey(lockstep, job))
                except (SystemExit, subprocess.TimeoutExpired) as failure:
                    failures.append(f"{job.name}: {failure}")
    print_ranking(rows)
    if options.csv:
        with options.csv.open("w", newline="") as file:
            table = csv.DictWriter(file, list({key: None for row in rows for key in row}))
            table.writeheader()
            table.writerows(rows)
    if failures:
        raise SystemExit("\n".join(failures))


main()
