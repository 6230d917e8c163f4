"""What the survey times: every algorithm, model and command, on inputs that no other benchmark uses.

In a job's words {n} is its size. It runs at a tenth of `large`, at `large`, and at ten times that. GRAPH is its graph,
stored in a file if a generator makes it.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

HUBS = "barabasi-albert:n={n},m=4,weights=1..100"
MESH = "delaunay:n={n},weights=1..100"
NODES = "communities:n={n},degree=6,features=32"
GRAPHS = "counting:graphs={n}"


def sized(text: str, n: int) -> str:
    fresh = f"fresh-{time.monotonic_ns()}"
    return text.format(n=n, root=math.isqrt(n), log=n.bit_length() - 1, ten_in_n=10 / n, fresh=fresh)


@dataclass(frozen=True)
class Job:
    name: str
    words: str
    large: int
    graph: str = ""  # whose bare loops are the yardstick
    before: str = ""  # a command that makes the input
    file: str = ""  # the text of given.toml
    exponent: int = 1  # of a command: how its job grows with n
    launches: bool = False  # starts ranks itself, so it is not put under mpirun


OWN_GRAPHS = {
    "cole-vishkin": {"tree": "tree:n={n}"},
    "path-finding": {"tree": "tree:n={n}"},
    "push-sum": {"hubs": HUBS},
    "ring-leader": {"ring": "ring:n={n}"},
}
SMALLER = {
    "diameter": 300,
    "eccentricity": 300,
    "routing-tables": 150,
    "ball": 3000,
    "async-bellman-ford": 2000,
    "push-sum": 2000,
}


def algorithms(names: list[str]) -> Iterator[Job]:
    for name in names:
        for family, graph in OWN_GRAPHS.get(name, {"hubs": HUBS, "mesh": MESH}).items():
            words = f"run {name} --graph GRAPH" + (" --inputs inputs.csv" if name == "push-sum" else "")
            yield Job(f"{name} on {family}", words, SMALLER.get(name, 30_000), graph)


# These hold something for each pair, or each set, of a graph's nodes, so their inputs grow by the number of graphs.
ON_SMALL_GRAPHS = {"1-2-3-gnn", "esan", "ppgn", "smp", "agentnet", "random-walk-agentnet", "simplified-agentnet", "amp"}
# In two epochs of these, setting up would take half the time.
LIGHT = {"gcn", "sage", "gin", "gat", "mlp", "rgcn", "rgin", "deep-sets", "neighbour-labels", "graphchef"}
ON_SETS = {"flat-mlp", "sorted-mlp", "nes"}


def models(names: list[str]) -> Iterator[Job]:
    for name in names:
        data, large, options = NODES, 5000, "--hidden 64 --epochs 2"
        if name in ON_SETS:
            data, large = "subset-sum:train={n},valid=100,test=100", 1000
        elif name in ON_SMALL_GRAPHS:
            data, large = GRAPHS, 100
        elif name.startswith("rec-") or name == "reasoner":
            data, large, options = "solved:problem=bfs,graphs={n}", 100, "--epochs 2"
        elif name.startswith("drop-") or "-ak" in name or name == "crawl":
            large = 150
        elif name in LIGHT:
            options = "--hidden 64 --epochs 10"
        yield Job(name, f"train {name} --data {data} {options}", large)


def reading(suffix: str, large: int = 30_000) -> Job:
    return Job(f"info .{suffix}", f"info g.{suffix}", large, MESH, before=f"generate GRAPH --output g.{suffix}")


def commands(listed: dict[str, list[str]]) -> Iterator[Job]:
    plain = "delaunay:n={n}"
    hubs = "barabasi-albert:n={n},m=4"
    gcn = "train gcn --data communities:n=300,degree=6,features=32 --hidden 64 --epochs 5 --save w.safetensors"
    yield Job("list", "list", 10, exponent=0)
    yield Job("new", "new {fresh}", 10, exponent=0)
    yield Job("check", "check gcn", 10, exponent=0)
    yield from map(reading, ["csv", "csv.gz", "lsg", "mtx", "graphml"])
    yield Job("info --spectral", "info GRAPH --spectral", 300, plain)
    yield Job("info --spectral on hubs", "info GRAPH --spectral", 1000, hubs)
    yield Job("generate", "generate GRAPH --output g.csv", 30_000, MESH)
    yield Job("partition", "partition GRAPH --parts 8 --output g.part", 30_000, MESH)
    yield Job("partition on hubs", "partition GRAPH --parts 8 --output g.part", 30_000, hubs)
    yield Job("run --output", "run bfs --graph GRAPH --output a.csv", 30_000, MESH)
    for walker in listed["walkers"]:
        yield Job(f"walk {walker}", f"walk GRAPH --walker {walker} --length 20 --output w.npy", 10_000, hubs)
    yield Job("embed deepwalk", "embed GRAPH --method deepwalk --walks 1 --output v.npy", 1000, hubs)
    for method in ["degrees", "spectrum"]:
        yield Job(f"embed {method}", f"embed GRAPH --method {method} --output v.npy", 300, GRAPHS)
    for method in listed["rewirings"]:
        large = 100 if method == "grlef-resistance" else 5000
        yield Job(f"rewire {method}", f"rewire GRAPH --method {method} --no-gap --output r.csv", large, hubs)
    for test in listed["tests"]:
        yield Job(f"distinguish {test}", f"distinguish GRAPH --test {test}", 100, GRAPHS)
    for sampler in listed["samplers"]:
        yield Job(f"sage --sample {sampler}", f"train sage --data GRAPH --epochs 5 --sample {sampler}", 5000, NODES)
    for option in ["--workers 4 --compress qsgd", "--workers 8 --aggregate multi-krum", "--rewire fosr"]:
        yield Job(f"gcn {option}", f"train gcn --data GRAPH --epochs 20 {option}", 3000, NODES)
    yield Job("predict", "predict --weights w.safetensors --data GRAPH --output y.npy", 10_000, NODES, before=gcn)
    yield Job("diagnose", "diagnose --weights w.safetensors --data GRAPH", 1000, NODES, before=gcn)
    yield Job("reduce", "reduce GRAPH --epochs 3", 1000, plain)
    cycles = "tree-cycles:base={n}"
    chef = f"train graphchef --data {cycles} --epochs 20 --save w.safetensors"
    yield Job("explain", "explain --weights w.safetensors --data GRAPH", 1000, cycles, before=chef)
    yield Job("compare", "compare bfs --sizes {n} --graphs 2 --train-graphs 100 --epochs 3", 1000)
    yield Job("scale", "scale bfs --graph GRAPH --repeats 1 --forecast 16", 10_000, MESH, launches=True)
    grid = '[[run]]\nalgorithm = "mis"\ngraph = "ring:n=99"\nseed = {seeds}\n'
    yield Job("experiment", "experiment given.toml --output {fresh}", 20, file=grid)
    yield Job("report", "report {n} --output r.html", 20, before="experiment given.toml --output {n}", file=grid)


GENERATED = {
    "barabasi-albert": "n={n},m=5",
    "barbell": "size={root}",
    "complete": "n={root}",
    "geometric": "n={n},degree=10",
    "gnm": "n={n},m={n}0",
    "gnp": "n={n},p={ten_in_n}",
    "grid": "rows={root},cols={root}",
    "hypercube": "d={log}",
    "path-of-cliques": "cliques={n},size=4",
    "regular": "n={n},d=10",
    "ring-of-cliques": "cliques={n},size=4",
    "rmat": "scale={log},degree=5",
    "stochastic-block": "n={n},blocks=4,p={ten_in_n},q={ten_in_n}",
    "torus": "rows={root},cols={root}",
    "watts-strogatz": "n={n},k=10,p=0.1",
}


def generators(names: list[str]) -> Iterator[Job]:
    for name in names:
        graph = f"{name}:{GENERATED.get(name, 'n={n}')}"
        yield Job(f"generate {name}", f"generate {graph} --output g.lsg", 30_000, graph)


def all_jobs(listed: dict[str, list[str]]) -> list[Job]:
    return [
        *algorithms(listed["algorithms"]),
        *models(listed["models"]),
        *commands(listed),
        *generators(listed["generators"]),
    ]
