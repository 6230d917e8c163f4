"""Times gensim's Word2Vec on WALKS.npy with the defaults of `embed`, and judges its vectors beside VECTORS.npy."""

import json
import resource
import sys
import time

import numpy as np
from gensim.models import Word2Vec


def steps_told_from_chance(vectors: np.ndarray, walks: np.ndarray) -> float:
    """How often a walk's second node has a greater cosine with its first than a random node has."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    first, second = walks[walks[:, 1] >= 0, :2].T
    others = np.random.default_rng(0).integers(len(unit), size=len(first))
    return float(((unit[first] * (unit[second] - unit[others])).sum(axis=1) > 0).mean())


def main() -> None:
    walks, ours = np.load(sys.argv[1]), np.load(sys.argv[2])
    names = [str(node) for node in range(len(ours))]
    shuffled = np.random.default_rng(0).permutation(walks)
    sentences = [[names[node] for node in walk if node >= 0] for walk in shuffled.tolist()]
    model = Word2Vec(vector_size=ours.shape[1], window=10, sg=1, negative=5, sample=0, min_count=1, workers=2)
    model.build_vocab(sentences)
    start = time.perf_counter()
    model.train(sentences, total_examples=len(sentences), epochs=1)
    seconds = time.perf_counter() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    both = {"lockstep": ours, "gensim": model.wv[names]}
    shares = {who: round(steps_told_from_chance(vectors, walks), 4) for who, vectors in both.items()}
    print(json.dumps({"seconds": seconds, "megabytes": megabytes, "steps_told_from_chance": shares}))


main()
