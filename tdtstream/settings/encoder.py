"""How articles are given their meaning."""

from pydantic import Field, field_validator

from tdtstream.settings.input import available_cores
from tdtstream.settings.section import Section

RECOMMENDED_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class EncoderSettings(Section):
    model: str | None = None
    """A sentence encoder, as a Hugging Face name or a folder, which joins topics across
    languages. Without one, nothing is downloaded."""
    threads: int | None = Field(None, ge=1, le=256)
    """Threads that encode, in each analyser process. By default, one for each available core."""

    @field_validator("model", mode="before")
    @classmethod
    def _empty_is_none(cls, value: object) -> object:
        return value.strip() or None if isinstance(value, str) else value

    @property
    def thread_count(self) -> int:
        return self.threads or available_cores()
