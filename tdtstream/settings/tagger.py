"""How articles are tagged."""

from typing import Literal, Self

from pydantic import Field, FilePath, field_validator, model_validator

from tdtstream.settings.section import Section

MethodName = Literal["default", "pmm", "pdmm", "nbm", "ebm"]


class TaggerSettings(Section):
    model: FilePath | None = None
    """The model file, which may hold several languages. Without one, articles are not tagged."""
    extra_models: tuple[FilePath, ...] = ()
    """More model files, for other languages. The first file that has a language serves it."""
    method: MethodName = "default"
    """For training: how tags are chosen. The other four are the PDMM paper's."""
    alpha: float = Field(1.0, ge=0.05, le=1000)
    """For training: PDMM's Dirichlet prior. Larger values make an article's shares more even."""
    delta: float = Field(0.05, ge=0, lt=1)
    """For training `pdmm`, `nbm` and `ebm`: tags under this part of the top share are pruned."""

    @field_validator("model", mode="before")
    @classmethod
    def _empty_is_none(cls, value: object) -> object:
        return None if value == "" else value

    @model_validator(mode="after")
    def _extras_need_a_model(self) -> Self:
        if self.extra_models and not self.model:
            raise ValueError("extra_models is set, but model is not")
        return self
