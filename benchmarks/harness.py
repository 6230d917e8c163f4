"""Starting programs on two cores, timing them in turn, and printing the table."""

import json
import os
import statistics
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Word = str | int | Path
TWO_RANKS = ["mpirun", "-np", "2"]
LAYOUTS: dict[str, tuple[list[str], int]] = {"2 ranks": (TWO_RANKS, 1), "2 threads": ([], 2)}


@dataclass
class Sample:
    milliseconds: float
    megabytes: float = 0


def output_of(
    command: Sequence[Word],
    most_seconds: float | None = None,
    environment: Mapping[str, str] | None = None,
    with_log: bool = False,
) -> str:
    words = [str(word) for word in command]
    env = {**(environment or os.environ), "OMP_NUM_THREADS": "2"}
    done = subprocess.run(words, env=env, capture_output=True, text=True, check=False, timeout=most_seconds)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout + (done.stderr if with_log else "")


def require_agreement(agrees: bool, what: str) -> None:
    if not agrees:
        raise SystemExit(f"The answers differ: {what}")


@dataclass
class Bench:
    build: Path
    scratch: Path
    repeats: int

    def lockstep(self, words: Sequence[Word], layout: str = "2 threads") -> dict[str, Any]:
        launcher, threads = LAYOUTS[layout]
        text = output_of([*launcher, self.build / "lockstep", *words, "--threads", threads, "--json"])
        return dict(json.loads(text))

    def race(self, name: str, ours: Callable[[str], Sample], peers: Mapping[str, Callable[[], Sample]]) -> None:
        """Prints each contender's median, and for a peer how many times faster each layout of lockstep is."""
        samples: dict[str, list[Sample]] = {who: [] for who in [*LAYOUTS, *peers]}
        for _ in range(self.repeats):
            for who, taken in samples.items():
                taken.append(ours(who) if who in LAYOUTS else peers[who]())
        median = {who: statistics.median(sample.milliseconds for sample in taken) for who, taken in samples.items()}
        print(name)
        for who, taken in samples.items():
            memory = f"{taken[0].megabytes:.0f} MB" if taken[0].megabytes else ""
            ratios = ", ".join(f"{median[who] / median[layout]:.2f}x on {layout}" for layout in LAYOUTS if who in peers)
            print(f"  {who:<26}{median[who]:>12.4g} ms {memory:>9}  {ratios}", flush=True)
