"""Turns a model's weights into CTranslate2's, with 8-bit matrices.

CTranslate2's own converter would need PyTorch.
"""

import tempfile
from pathlib import Path
from typing import Any, cast

import ctranslate2
import numpy as np
from ctranslate2 import specs
from filelock import FileLock
from huggingface_hub import cached_assets_path, constants
from numpy.typing import NDArray
from safetensors import safe_open

from tdtstream.encoder.architecture import Transformer

_FIRST_TENSOR = "embeddings.word_embeddings.weight"


def converted(weights: Path, transformer: Transformer, identity: str) -> Path:
    """The folder of the converted model, which is kept in Hugging Face's cache."""
    release = f"ctranslate2-{ctranslate2.__version__}"
    cache = cached_assets_path("tdtstream", release, assets_dir=constants.HF_ASSETS_CACHE)
    folder = cache / identity
    if not folder.exists():
        with FileLock(cache / f"{identity}.lock"), tempfile.TemporaryDirectory(dir=cache) as work:
            if not folder.exists():  # Another process may have made it meanwhile.
                draft = Path(work, identity)
                draft.mkdir()
                _describe(_Weights(weights), transformer).save(str(draft))
                draft.rename(folder)
    return folder


class _Weights:
    def __init__(self, path: Path) -> None:
        self._file = cast(Any, safe_open(path, "numpy"))
        # A model that was saved with a head has its family's name before each of these.
        names = [name for name in self._file.offset_keys() if name.endswith(_FIRST_TENSOR)]
        if not names:
            raise ValueError(f"{path.name} has no {_FIRST_TENSOR}")
        self._prefix = names[0].removesuffix(_FIRST_TENSOR)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._file.get_tensor(self._prefix + name), np.float32)

    def fill_linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([self[f"{name}.bias"] for name in names])

    def fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]


def _describe(weights: _Weights, transformer: Transformer) -> Any:
    encoder = specs.TransformerEncoderSpec(
        transformer.num_hidden_layers,
        transformer.num_attention_heads,
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights[_FIRST_TENSOR]
    # Every token is of the first type, so that type's embedding is added to every position's.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"][transformer.first_position :]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    weights.fill_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        projections = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        weights.fill_linear(attention.linear[0], *projections)
        weights.fill_linear(attention.linear[1], f"{at}.attention.output.dense")
        weights.fill_norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        weights.fill_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        weights.fill_linear(layer.ffn.linear_1, f"{at}.output.dense")
        weights.fill_norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = transformer.layer_norm_eps
    # It is given token ids, so its vocabulary need only be of the right size.
    model.register_vocabulary([str(token) for token in range(model.get_vocabulary_size())])
    model.validate()
    model.optimize("int8")
    return model
