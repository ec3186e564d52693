"""Finds a model's files: in a folder, in Hugging Face's cache, or by downloading them."""

from contextlib import suppress
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import errors

from tdtstream.errors import TdtstreamError
from tdtstream.settings.encoder import RECOMMENDED_MODEL

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
#: A repository often holds the same weights in five more formats.
_WANTED = ["*config.json", "modules.json", TOKENIZER, WEIGHTS, f"*_Dense/{WEIGHTS}"]


class EncoderError(TdtstreamError):
    """The model cannot be found, downloaded or run."""

    def __init__(self, model: str, cause: str) -> None:
        super().__init__(model, cause)

    def __str__(self) -> str:
        return "cannot use encoder.model {!r}: {}".format(*self.args)


def find_model(model: str) -> Path:
    """The folder that holds it."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _from_hub(model)
    for name in ("config.json", TOKENIZER, WEIGHTS):
        if not (folder / name).is_file():
            raise EncoderError(model, f"it has no {name}, as a sentence-transformers model does")
    return folder


def _from_hub(model: str) -> Path:
    try:
        # The cache comes first, so a restart needs no network and gets the very same weights.
        with suppress(errors.LocalEntryNotFoundError):
            return Path(hub.snapshot_download(model, allow_patterns=_WANTED, local_files_only=True))
        return Path(hub.snapshot_download(model, allow_patterns=_WANTED))
    except errors.HFValidationError as error:
        raise EncoderError(model, "it is neither a folder nor a Hugging Face name") from error
    except Exception as error:  # The client lets its HTTP library's and the disk's errors through.
        raise EncoderError(model, _describe_failure(error)) from error


def _describe_failure(error: BaseException) -> str:
    if isinstance(error, errors.LocalEntryNotFoundError):
        error = error.__cause__ or error
    if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        return (
            "it is not a folder, and Hugging Face has no public model of that name "
            f"(status {error.response.status_code}). Give the whole name, such as "
            f"{RECOMMENDED_MODEL}, and set HF_TOKEN for a private model"
        )
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return f"the download failed ({cause}). Try again, or name a folder that holds the model"
