"""DeepWalk against gensim's Word2Vec on the same walks. lockstep's time includes walking, and gensim's does not."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Bench, Sample, Word, output_of, require_agreement

WORKLOADS = {"cora-deepwalk": ("node/cora", 10), "large-deepwalk": ("communities:n=100000", 1)}


def ours(bench: Bench, graph: Word, walks: int, layout: str) -> Sample:
    words: list[Word] = ["embed", graph, "--method", "deepwalk", "--walks", walks, "--evaluate", "no"]
    result = bench.lockstep([*words, "--output", bench.scratch / "vectors.npy"], layout)
    return Sample(1e3 * result["seconds"]["embed"], result["peak_memory_mb"])


def gensim(bench: Bench, python: Path, agreements: list[dict[str, float]]) -> Sample:
    script = Path(__file__).with_name("gensim_vectors.py")
    result = json.loads(output_of([python, script, bench.scratch / "walks.npy", bench.scratch / "vectors.npy"]))
    agreements.append(result["steps_told_from_chance"])
    return Sample(1e3 * result["seconds"], result["megabytes"])


def run(bench: Bench, wanted: Callable[[str], bool], data_folder: Path | None, python: Path | None) -> None:
    for name, (source, walks) in WORKLOADS.items():
        generated = ":" in source
        if not wanted(name) or not (generated or data_folder):
            continue
        graph: Word = source if generated or not data_folder else data_folder / source
        agreements: list[dict[str, float]] = []
        if python:
            bench.lockstep(["walk", graph, "--length", 40, "--walks", walks, "--output", bench.scratch / "walks.npy"])
        peers = {"gensim": partial(gensim, bench, python, agreements)} if python else {}
        bench.race(name, partial(ours, bench, graph, walks), peers)
        for shares in agreements[:1]:
            print(f"  a walk's next node is nearer than a random one: {shares}")
            require_agreement(shares["lockstep"] > shares["gensim"] - 0.01, f"the vectors of {source}")
