import json

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file

WORDS = ["[UNK]", "[CLS]", "fire", "port", "vote", "cup"]
SIZE = 16


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    """Writes a folder with a one-layer model of random weights."""
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))

    def write(name="model", seed=0, **config):
        (folder := tmp_path / name).mkdir()
        shape = {"hidden_size": SIZE, "num_hidden_layers": 1, "num_attention_heads": 2}
        (folder / "config.json").write_text(json.dumps({"model_type": "bert", **shape, **config}))
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer()))
        save_file(weights(np.random.default_rng(seed)), folder / "model.safetensors")
        return folder

    return write


def tokenizer():
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[CLS]", 1]},
    }


def weights(random):
    shapes = {
        f"embeddings.{name}_embeddings.weight": (rows, SIZE)
        for name, rows in {"word": len(WORDS), "position": 130, "token_type": 2}.items()
    }
    linear = ["attention.self.query", "attention.self.key", "attention.self.value"]
    linear += ["attention.output.dense", "intermediate.dense", "output.dense"]
    for name in linear:
        shapes[f"encoder.layer.0.{name}.weight"] = (SIZE, SIZE)
        shapes[f"encoder.layer.0.{name}.bias"] = (SIZE,)
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes[f"{name}.LayerNorm.weight"] = shapes[f"{name}.LayerNorm.bias"] = (SIZE,)
    return {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
