"""Flooding a grid with delays uniform in 1..10, against a plain heap loop. Times are per million events."""

import heapq
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Bench, Sample, output_of, require_agreement

SIDE = 1000
SIMGRID_SIDE = 60


def messages_on(side: int) -> int:
    return 4 * side * (side - 1)


def per_million(seconds: float, events: int, side: int) -> Sample:
    require_agreement(events == messages_on(side), f"{events} events on a grid of side {side}")
    return Sample(1e9 * seconds / events)


def ours(bench: Bench, layout: str) -> Sample:
    result = bench.lockstep(["run", "async-flood", "--graph", f"grid:rows={SIDE},cols={SIDE}"], layout)
    return per_million(result["seconds"]["run"], result["events"], SIDE)


def heap_loop() -> Sample:
    neighbours: list[list[int]] = [[] for _ in range(SIDE * SIDE)]
    for node in range(SIDE * SIDE):
        for other in (node + 1 if (node + 1) % SIDE else 0, node + SIDE):
            if node < other < SIDE * SIDE:
                neighbours[node].append(other)
                neighbours[other].append(node)
    start = time.perf_counter()
    informed, queue, events = bytearray(SIDE * SIDE), [(0, 0)], -1
    while queue:
        now, node = heapq.heappop(queue)
        events += 1
        if not informed[node]:
            informed[node] = 1
            for other in neighbours[node]:
                heapq.heappush(queue, (now + 1 + int(10 * random.random()), other))
    return per_million(time.perf_counter() - start, events, SIDE)


def simgrid(program: Path) -> Sample:
    events, seconds = output_of([program, SIMGRID_SIDE]).split()
    return per_million(float(seconds), int(events), SIMGRID_SIDE)


def run(bench: Bench, wanted: Callable[[str], bool], simgrid_program: Path | None) -> None:
    if wanted("async-flood"):
        peers: dict[str, Callable[[], Sample]] = {"Python heap loop": heap_loop}
        if simgrid_program:
            peers["SimGrid"] = partial(simgrid, simgrid_program)
        bench.race("async-flood", partial(ours, bench), peers)
