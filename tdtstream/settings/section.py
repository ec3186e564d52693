"""What all groups of settings have in common."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Refuses unknown keys, and keeps secrets out of errors.

    `make references` puts the docstring under each field in the manual. Pydantic could read them,
    but would parse the source at every start.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)
