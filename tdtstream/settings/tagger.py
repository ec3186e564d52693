"""How articles are tagged."""

from typing import Literal

from pydantic import Field, FilePath

from tdtstream.settings.section import Section

MethodName = Literal["default", "pmm", "pdmm", "nbm", "ebm"]


class TaggerSettings(Section):
    model: FilePath | None = None
    """The model file, which may hold several languages. Without one, articles are not tagged."""
    extra_models: tuple[FilePath, ...] = ()
    """More model files, for languages that `model` lacks. The first to have a language serves it."""
    method: MethodName = "default"
    """For training: how tags are chosen. The other four are the PDMM paper's."""
    alpha: float = Field(1.0, ge=0.05, le=1000)
    """For training: PDMM's Dirichlet prior. Larger values make an article's shares more even."""
    delta: float = Field(0.05, ge=0, lt=1)
    """For training `pdmm`, `nbm` and `ebm`: tags under this part of the largest share are pruned."""
