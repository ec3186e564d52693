"""Runs a converted model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from tdtstream.encoder.architecture import Architecture
from tdtstream.encoder.meanings import STORED

Tokens = tuple[int, ...]

#: Larger batches no longer fit a core's cache, and are no faster.
_BATCH_TOKENS = 512


class Network:
    """It has threads, so a process that has made one must not fork."""

    def __init__(self, converted: Path, architecture: Architecture, threads: int) -> None:
        # Whole batches side by side share the weights and never wait for each other.
        self._transformer = ctranslate2.Encoder(
            str(converted), compute_type="int8", inter_threads=threads, intra_threads=1
        )
        self._threads = ThreadPoolExecutor(threads, "encoder")
        self._pools_first_token = architecture.pools_first_token
        self._dense = [(load_file(layer.weights), layer.tanh) for layer in architecture.dense]

    def run(self, texts: Sequence[Tokens]) -> dict[Tokens, bytes]:
        """The vector of each, which does not depend on the others: no batch is ever padded."""
        batches = []
        for length, group in groupby(sorted(texts, key=len), len):
            alike, size = list(group), max(1, _BATCH_TOKENS // length)
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]
        return {
            text: self._finish(pooled)
            for batch, rows in zip(batches, self._threads.map(self._pool, batches), strict=True)
            for text, pooled in zip(batch, rows, strict=True)
        }

    def _pool(self, batch: list[Tokens]) -> NDArray[np.float32]:
        output = self._transformer.forward_batch(list(map(list, batch)))
        states = np.asarray(output.last_hidden_state, np.float32)
        return states[:, 0].copy() if self._pools_first_token else states.mean(axis=1)

    def _finish(self, vector: NDArray[np.float32]) -> bytes:
        for layer, tanh in self._dense:
            vector = layer["linear.weight"] @ vector + layer.get("linear.bias", 0)
            vector = np.tanh(vector) if tanh else vector
        return (vector / np.linalg.norm(vector)).astype(STORED).tobytes()
