"""Gives an article its meaning: a vector that lies near those of like articles in any language.

`files` finds a model and `architecture` reads what it is. `conversion` turns it, once, into the
form that `network` runs. `encoder` is the entry point, and `memory` caches its vectors.
`anchors` adds the numbers, names and `countries` that tell look-alike events apart.
"""

from typing import TYPE_CHECKING

from tdtstream.encoder.advice import LanguageAdvice
from tdtstream.encoder.anchors import anchored
from tdtstream.encoder.meanings import brought_meaning, opening
from tdtstream.errors import SettingsError
from tdtstream.settings.encoder import EncoderSettings

if TYPE_CHECKING:
    from tdtstream.encoder.encoder import Encoder

__all__ = ["LanguageAdvice", "anchored", "brought_meaning", "load_encoder", "opening"]


def load_encoder(settings: EncoderSettings) -> "Encoder":
    """Downloads and converts the model if need be. Raises `TdtstreamError` if it cannot be had."""
    try:
        from tdtstream.encoder.encoder import Encoder
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"the encoder needs {error.name}, which is not installed: "
            "pip install 'tdtstream[encoder]', or unset encoder.model"
        ) from error
    return Encoder(settings)
