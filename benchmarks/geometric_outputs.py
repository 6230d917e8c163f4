"""Usage: geometric_outputs.py WEIGHTS DATA OUTPUTS.npy

Loads weights that lockstep saved into PyTorch Geometric's layers, and prints how far lockstep's outputs are from
theirs, as a share of the largest.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch_geometric import nn


def read_weights(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, str]]:
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    settings = {key.removeprefix("lockstep.setting."): value for key, value in header.pop("__metadata__").items()}
    tensors = {}
    for name, entry in header.items():
        begin, end = entry["data_offsets"]
        tensors[name] = torch.tensor(np.frombuffer(content[start + begin : start + end], "<f4")).view(entry["shape"])
    return tensors, settings


def on_nodes(path: Path, weights: dict[str, torch.Tensor], settings: dict[str, str]) -> torch.Tensor:
    data = np.load(path)
    x, edges = torch.from_numpy(data["x"]), torch.from_numpy(data["edge_index"])
    hidden, layers, outputs = (int(settings[key]) for key in ("hidden", "layers", "outputs"))
    if settings["model"] == "gat":
        model = nn.GAT(x.shape[1], hidden, layers, outputs, heads=int(settings["heads"]), act=settings["activation"])
        model.convs[-1] = nn.GATConv(hidden, outputs, int(settings["output-heads"]), concat=False)
    else:
        model = {"gcn": nn.GCN, "sage": nn.GraphSAGE}[settings["model"]](x.shape[1], hidden, layers, outputs)
    model.load_state_dict(weights)
    return model.eval()(x, edges)


def on_graphs(folder: Path, weights: dict[str, torch.Tensor], settings: dict[str, str]) -> torch.Tensor:
    """GIN with batch norm and a head on every layer."""

    def table(name: str) -> torch.Tensor:
        return torch.from_numpy(np.loadtxt(next(folder.glob(f"*_{name}.txt*")), np.int64, delimiter=","))

    edges, graph_of, kinds = table("A").T - 1, table("graph_indicator") - 1, table("node_labels")
    states = [torch.nn.functional.one_hot(kinds - kinds.min()).float()]
    hidden = int(settings["hidden"])
    model = nn.GIN(states[0].shape[1], hidden, int(settings["layers"]), norm="batch_norm", jk="last")
    unused = model.load_state_dict(weights, strict=False).unexpected_keys
    assert all(name.startswith("head.") for name in unused), unused
    for conv, norm in zip(model.eval().convs, model.norms, strict=True):
        states.append(norm(conv(states[-1], edges)).relu())
    pooled = (nn.global_add_pool(state, graph_of) for state in states)
    return sum(rows @ weights[f"head.{i}.weight"].T + weights[f"head.{i}.bias"] for i, rows in enumerate(pooled))


def main() -> None:
    weights, data, outputs = map(Path, sys.argv[1:])
    with torch.no_grad():
        expected = (on_graphs if data.is_dir() else on_nodes)(data, *read_weights(weights)).numpy()
    print(np.abs(np.load(outputs) - expected).max() / np.abs(expected).max())


main()
