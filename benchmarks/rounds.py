"""Designed programs against the GAP suite and libgrape-lite. Algorithm time only."""

import math
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import LAYOUTS, Bench, Sample, Word, output_of, require_agreement

GRAPHS = {"rmat": "rmat:scale=20,degree=16", "grid": "grid:rows=1000,cols=1000"}
GRAPE_NAMES = {
    "bfs": "bfs",
    "bellman-ford": "sssp",
    "pagerank": "pagerank",
    "label-propagation": "cdlp",
    "clustering": "lcc",
}
ITERATIONS = 10


def figure_after(label: str, text: str) -> float:
    found = re.search(re.escape(label) + r":?\s*([-+.e\d]+)", text)
    if not found:
        raise SystemExit(f"No '{label}' in:\n{text}")
    return float(found[1])


def read_values(files: list[Path]) -> dict[str, float]:
    rows = (line.replace(",", " ").split() for file in files for line in file.read_text().splitlines())
    return {node: float(value) if float(value) < 9e18 else math.inf for node, value in rows if node != "node"}


@dataclass
class Graph:
    """One graph, in every contender's format."""

    bench: Bench
    name: str
    source: str = ""

    def file(self, suffix: str) -> Path:
        return self.bench.scratch / (self.name + suffix)

    def write(self, gap: Path | None) -> None:
        weighted = GRAPHS[self.name] + ",weights=1..255"
        nodes = self.bench.lockstep(["generate", weighted, "--output", self.file(".wel")])["nodes"]
        self.bench.lockstep(["generate", weighted, "--output", self.file(".lsg")])
        self.bench.lockstep(["generate", GRAPHS[self.name], "--output", self.file(".el")])
        self.file(".v").write_text("".join(f"{node}\n" for node in range(nodes)))
        # An edge list names an isolated node by a loop, which libgrape-lite would keep.
        self.file(".e").write_text(output_of(["awk", "$1 != $2", self.file(".wel")]))
        with self.file(".e").open() as edges:
            self.source = edges.readline().split()[0]
        if gap:
            output_of([gap / "converter", "-sf", self.file(".el"), "-b", self.file(".sg")])

    def ours(self, algorithm: str, layout: str) -> Sample:
        options: list[Word] = ["--source", self.source, "--iterations", ITERATIONS, "--output", self.file(".csv")]
        result = self.bench.lockstep(["run", algorithm, "--graph", self.file(".lsg"), *options], layout)
        return Sample(1e3 * result["seconds"]["run"])

    def grape(self, program: Path, algorithm: str, layout: str) -> Sample:
        launcher, threads = LAYOUTS[layout]
        results = self.file("-grape")
        shutil.rmtree(results, ignore_errors=True)
        flags = {
            "application": GRAPE_NAMES[algorithm],
            "efile": self.file(".e"),
            "vfile": self.file(".v"),
            "out_prefix": results,
            "bfs_source": self.source,
            "sssp_source": self.source,
            "pr_mr": ITERATIONS,
            "cdlp_mr": ITERATIONS,
            "app_concurrency": threads,
            "load_concurrency": threads,
        }
        yielding = ["--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"] if launcher else []
        words = [f"--{key}={value}" for key, value in flags.items()]
        text = output_of([*launcher, *yielding, program, "--opt", *words], with_log=True)
        ours, theirs = read_values([self.file(".csv")]), read_values(list(results.iterdir()))
        agree = all(math.isclose(value, theirs[node], rel_tol=1e-4, abs_tol=1e-12) for node, value in ours.items())
        require_agreement(agree, f"{algorithm} on {self.name}, against libgrape-lite")
        return Sample(1e3 * figure_after("run algorithm", text))

    def gap(self, folder: Path, kernel: str) -> Sample:
        options: list[Word] = ["-r", self.source] if kernel == "bfs" else ["-i", ITERATIONS, "-t", 0]
        text = output_of([folder / kernel, "-f", self.file(".sg"), "-n", 3, "-a", *options])
        ours = read_values([self.file(".csv")])
        if kernel == "bfs":
            agree = figure_after("BFS Tree has", text) == sum(map(math.isfinite, ours.values()))
        else:  # GAP drops the rank of sinks, so only the order can be compared.
            best = re.findall(r"^(\d+):", text, re.MULTILINE)[0]
            agree = math.isclose(ours[best], max(ours.values()), rel_tol=1e-4 if kernel == "pr_spmv" else 0.1)
        require_agreement(agree, f"{kernel} on {self.name}, against GAP")
        return Sample(1e3 * figure_after("Average Time", text))

    def our_loading(self, layout: str) -> Sample:
        return Sample(1e3 * self.bench.lockstep(["info", self.file(".el")], layout)["seconds"]["load"])

    def gap_loading(self, folder: Path) -> Sample:
        text = output_of([folder / "bfs", "-sf", self.file(".el"), "-n", 1])
        return Sample(1e3 * (figure_after("Read Time", text) + figure_after("Build Time", text)))


def run(bench: Bench, wanted: Callable[[str], bool], gap: Path | None, grape: Path | None) -> None:
    for name in GRAPHS:
        jobs = [job for job in ["load", *GRAPE_NAMES] if wanted(f"{name}-{job}")]
        graph = Graph(bench, name)
        if jobs:
            graph.write(gap)
        for job in jobs:
            if job == "load":
                bench.race(f"{name}-load", graph.our_loading, {"GAP": partial(graph.gap_loading, gap)} if gap else {})
                continue
            peers: dict[str, Callable[[], Sample]] = {}
            if grape:
                peers |= {f"libgrape-lite, {layout}": partial(graph.grape, grape, job, layout) for layout in LAYOUTS}
            if gap:
                kernels = {"bfs": ["bfs"], "pagerank": ["pr", "pr_spmv"]}.get(job, [])
                peers |= {f"GAP {kernel}": partial(graph.gap, gap, kernel) for kernel in kernels}
            bench.race(f"{name}-{job}", partial(graph.ours, job), peers)
