"""Where metrics, health checks, the API and the dashboard are served, and to whom."""

import re
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from tdtstream.settings.section import Section


class HttpSettings(Section):
    host: str = Field("127.0.0.1", min_length=1)
    """The address to listen on. Off loopback, the API and dashboard answer only to a token."""
    port: int = Field(8080, ge=0, le=65535)
    """The port to listen on. 0 takes any free one."""
    read_token: SecretStr | None = None
    """The token for reading and for dry runs. Once set, it is needed on loopback too."""
    edit_token: SecretStr | None = None
    """The token for commands. It also reads. Once either token is set, commands need this one."""

    @field_validator("read_token", "edit_token")
    @classmethod
    def _hard_to_guess(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[!-~]{16,}", token.get_secret_value()):
            raise ValueError("a token needs at least 16 ASCII characters, and no spaces")
        return token

    @model_validator(mode="after")
    def _tokens_differ(self) -> Self:
        if self.read_token is not None and self.read_token == self.edit_token:
            raise ValueError("read_token and edit_token must differ, or every reader could edit")
        return self
