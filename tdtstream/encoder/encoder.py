"""From an article's opening to its vector."""

import hashlib
import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from tdtstream.encoder.architecture import Architecture, read_architecture
from tdtstream.encoder.conversion import converted
from tdtstream.encoder.files import TOKENIZER, WEIGHTS, EncoderError, find_model
from tdtstream.encoder.meanings import STORED
from tdtstream.encoder.memory import VectorMemory
from tdtstream.encoder.network import Network, Tokens
from tdtstream.records.analysed import Meaning
from tdtstream.settings.encoder import EncoderSettings

logger = logging.getLogger(__name__)

#: News says what happened first. Half as many tokens take half the time, but link fewer stories.
MAX_TOKENS = 128


class Encoder:
    """Make it with `load_encoder`. A process may fork until `start` or the first text."""

    def __init__(self, settings: EncoderSettings) -> None:
        assert settings.model
        self._model, self._threads = settings.model, settings.thread_count
        folder = find_model(self._model)
        try:
            self._architecture = architecture = read_architecture(folder)
            self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
            self.dimensions = _dimensions(architecture)
            #: The same for the same model, wherever it lies and whatever it is called.
            self.identity = _identify(folder, architecture)
            self._converted = converted(folder / WEIGHTS, architecture.transformer, self.identity)
        except PermissionError as error:
            raise EncoderError(self._model, f"{error}. HF_HOME moves the cache") from error
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise EncoderError(self._model, str(error)) from error
        self._truncation = Truncation(MAX_TOKENS)
        self._memory = VectorMemory(self.dimensions * STORED.itemsize)
        #: How many texts this process has put through the network.
        self.encoded = 0
        logger.info("encoder.model %s makes the vectors named %s", self._model, self.identity)

    def start(self) -> None:
        """Load the network now, instead of at the first text."""
        _ = self._network

    def meanings(self, texts: Sequence[str]) -> list[Meaning]:
        return [Meaning(self.identity, vector) for vector in self._encode(texts)]

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of unit length for each text."""
        flat = np.frombuffer(b"".join(self._encode(texts)), STORED)
        return flat.reshape(len(texts), self.dimensions).astype(np.float32)

    def _encode(self, texts: Sequence[str]) -> list[bytes]:
        openings = list(map(self._split, texts))
        known = {tokens: vector for tokens in openings if (vector := self._memory.get(tokens))}
        fresh = self._network.run(list(set(openings) - known.keys()))
        for tokens, vector in fresh.items():
            self._memory.put(tokens, vector)
        self.encoded += len(fresh)
        known |= fresh
        return [known[tokens] for tokens in openings]

    def _split(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(
            text,
            encode_special_tokens=True,  # An article that says "[SEP]" means those letters.
            padding=None,
            truncation=self._truncation,
        )
        return tuple(encoding.ids)

    @cached_property
    def _network(self) -> Network:
        try:
            return Network(self._converted, self._architecture, self._threads)
        except (RuntimeError, ValueError) as error:
            cause = f"its converted copy does not load ({error}). Delete {self._converted}"
            raise EncoderError(self._model, cause) from error


def _dimensions(architecture: Architecture) -> int:
    if architecture.dense:
        return len(load_file(architecture.dense[-1].weights)["linear.weight"])
    return architecture.transformer.hidden_size


def _identify(folder: Path, architecture: Architecture) -> str:
    """Such as ``bert-384-5f0c2a9e``, from all that decides what a text's vector is."""
    transformer = architecture.transformer
    digest = xxhash.xxh3_64(f"{MAX_TOKENS} {architecture.pools_first_token}".encode())
    for path in (folder / WEIGHTS, *(layer.weights for layer in architecture.dense)):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return f"{transformer.model_type}-{transformer.hidden_size}-{digest.hexdigest()[:8]}"
