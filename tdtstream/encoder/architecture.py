"""What a model in the sentence-transformers layout consists of."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from tdtstream.encoder.files import WEIGHTS

#: The families that share BERT's layers, and whether each counts positions from past its padding.
_SKIPS_PADDING = {"bert": False, "roberta": True, "xlm-roberta": True, "camembert": True}


class Transformer(Struct):
    """The part of `config.json` that matters here."""

    model_type: str
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    layer_norm_eps: float = 1e-12
    pad_token_id: int = 0

    @property
    def first_position(self) -> int:
        return self.pad_token_id + 1 if _SKIPS_PADDING[self.model_type] else 0


class Dense(Struct):
    """A layer after the pooling."""

    weights: Path
    tanh: bool


class Architecture(Struct):
    transformer: Transformer
    #: The sentence's vector is its first token's, instead of the mean of all its tokens'.
    pools_first_token: bool = False
    dense: list[Dense] = []


def read_architecture(folder: Path) -> Architecture:
    """Raises `ValueError`, `KeyError` or `OSError` if it is not one that can be run."""
    config = _read(folder / "config.json")
    if (family := config.get("model_type")) not in _SKIPS_PADDING:
        raise ValueError(f"its type is {family}, not one of {', '.join(_SKIPS_PADDING)}")
    architecture = Architecture(msgspec.convert(config, Transformer))
    # Without a list of modules, sentence-transformers takes the mean too.
    for module in _read(folder / "modules.json") if (folder / "modules.json").exists() else []:
        place = folder / module["path"]
        match module["type"].rpartition(".")[2]:
            case "Transformer" | "Normalize":
                pass
            case "Pooling":
                architecture.pools_first_token = _pools_first_token(_read(place / "config.json"))
            case "Dense":
                activation = _read(place / "config.json")["activation_function"].rpartition(".")[2]
                if activation not in ("Tanh", "Identity"):
                    raise ValueError(f"its activation {activation} is not supported")
                architecture.dense.append(Dense(place / WEIGHTS, activation == "Tanh"))
            case other:
                raise ValueError(f"its module {other} is not supported")
    return architecture


def _pools_first_token(config: dict[str, Any]) -> bool:
    """Older releases of sentence-transformers write a flag for each mode, and newer ones a name."""
    flags = [key for key, value in config.items() if key.startswith("pooling_mode_") and value]
    mode = config.get("pooling_mode") or "+".join(flags).removeprefix("pooling_mode_")
    if mode not in ("mean", "mean_tokens", "cls", "cls_token"):
        raise ValueError(f"its pooling {mode} is not supported")
    return mode in ("cls", "cls_token")


def _read(path: Path) -> Any:
    try:
        return msgspec.json.decode(path.read_bytes())
    except msgspec.DecodeError as error:
        raise ValueError(f"{path.name} is damaged: {error}") from error
