"""One training epoch against tuned PyTorch Geometric and DGL scripts, which docs/performance.md describes."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness import Bench, Sample, Word, output_of, require_agreement

ARXIV_SHAPE = "169343,1166243,128,40,1"
SPARSE = {"PyG": "pyg pyg_node.py DATA --adj csr_cached --sparse-x --fast-dropout"}
GIN = {"PyG": "pyg gin.py pyg DATA --precollate", "DGL": "dgl gin.py dgl DATA --precollate"}
DROP_GIN = {who: f"{line} --drop" for who, line in GIN.items()}


def dense_peers(model: str) -> dict[str, str]:
    peers = {"DGL": f"dgl dgl_node.py DATA --fast-dropout --model {model}"}
    if model != "gat":
        peers["PyG"] = f"pyg pyg_node.py DATA --fast-dropout --model {model} --adj csr_cached"
    return peers


@dataclass
class Workload:
    data: str
    sizes: str
    model: str
    peers: dict[str, str]


LARGE = "--layers 3 --hidden 256 --epochs"
BATCHED = "gin --batch-size 32 --folds 10"
WORKLOADS = {
    "cora-gcn": Workload("node/cora", "--layers 2 --hidden 16 --epochs 200", "gcn", SPARSE),
    "pubmed-gcn": Workload("node/pubmed", "--layers 2 --hidden 16 --epochs 100", "gcn", SPARSE),
    "arxiv-gcn": Workload(ARXIV_SHAPE, f"{LARGE} 4", "gcn --input-dropout 0", dense_peers("gcn")),
    "arxiv-sage": Workload(ARXIV_SHAPE, f"{LARGE} 4", "sage --input-dropout 0", dense_peers("sage")),
    "arxiv-gat": Workload(
        ARXIV_SHAPE, f"{LARGE} 3", "gat --heads 4 --attention-dropout 0 --input-dropout 0", dense_peers("gat")
    ),
    "mutag-gin": Workload("tu/MUTAG", "--layers 4 --hidden 64 --epochs 30", BATCHED, GIN),
    "proteins-gin": Workload("tu/PROTEINS", "--layers 4 --hidden 64 --epochs 8", BATCHED, GIN),
    "mutag-drop-gin": Workload("tu/MUTAG", "--layers 4 --hidden 64 --epochs 8", f"drop-{BATCHED} --runs 18", DROP_GIN),
    "proteins-drop-gin": Workload(
        "tu/PROTEINS", "--layers 4 --hidden 64 --epochs 2", f"drop-{BATCHED} --runs 39", DROP_GIN
    ),
}


@dataclass
class Peers:
    scripts: Path
    environments: Path

    def python(self, environment: str) -> Path:
        return self.environments / environment / "bin/python"

    def epoch(self, line: str, data: Word, sizes: str) -> Sample:
        """With tcmalloc, and an OpenBLAS that is left to choose its kernel."""
        environment, script, *options = (str(data) if word == "DATA" else word for word in line.split())
        preloaded = ["alloc/lib/libtcmalloc_minimal.so.4", "oblas/lib/libopenblas.so.0"]
        variables = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
        variables |= {"TCMALLOC_RELEASE_RATE": "0", "PYTHONDONTWRITEBYTECODE": "1"}
        variables["LD_PRELOAD"] = " ".join(str(self.environments / library) for library in preloaded)
        text = output_of([self.python(environment), self.scripts / script, *options, *sizes.split()], None, variables)
        result = json.loads(text[text.index("{") :])
        return Sample(result["ms"], result["rss_mb"])


def our_epoch(bench: Bench, workload: Workload, data: Word, layout: str) -> Sample:
    words: list[Word] = ["train", *workload.model.split(), "--data", data, *workload.sizes.split(), "--dropout", "0.5"]
    result = bench.lockstep([*words, "--save", bench.scratch / "weights.safetensors"], layout)
    return Sample(1e3 * result["seconds_per_epoch"], result["peak_memory_mb"])


def check_outputs(bench: Bench, peers: Peers, data: Word) -> None:
    """PyTorch Geometric, given the weights just trained, must compute what lockstep does."""
    weights, outputs = bench.scratch / "weights.safetensors", bench.scratch / "outputs.npy"
    bench.lockstep(["predict", "--weights", weights, "--data", data, "--output", outputs], "2 ranks")
    script = Path(__file__).with_name("geometric_outputs.py")
    difference = float(output_of([peers.python("pyg"), script, weights, data, outputs]))
    require_agreement(difference < 1e-4, f"outputs on {data}, by {difference}")
    print(f"  outputs differ from PyTorch Geometric's by {difference:.1e} of the largest")


def run(bench: Bench, wanted: Callable[[str], bool], data_folder: Path | None, peers: Peers | None) -> None:
    for name, workload in WORKLOADS.items():
        generated = workload.data == ARXIV_SHAPE
        if not wanted(name) or not (generated or data_folder):
            continue
        data: Word = workload.data if generated or not data_folder else data_folder / workload.data
        if peers and not workload.data.startswith("tu/"):
            output_of([peers.python("pyg"), peers.scripts / "make_data.py", data, bench.scratch / "data.npz"])
            data = bench.scratch / "data.npz"
        elif generated:
            data = "communities:n=169343,degree=13.8,features=128,classes=40"
        rivals = {
            who: partial(peers.epoch, line, data, workload.sizes) for who, line in workload.peers.items() if peers
        }
        bench.race(name, partial(our_epoch, bench, workload, data), rivals)
        if peers and workload.peers is DROP_GIN:
            # The peers toss other coins, so outputs are compared without drops.
            without_drops = f"{workload.model} --drop-probability 0 --auxiliary-share 0"
            our_epoch(bench, replace(workload, model=without_drops), data, "2 threads")
        if peers:
            check_outputs(bench, peers, data)
