"""How the daemon reaches Kafka."""

import re
from collections.abc import Callable
from typing import Literal, Self

from pydantic import (
    Field,
    FilePath,
    HttpUrl,
    ImportString,
    SecretStr,
    field_validator,
    model_validator,
)

from tdtstream.settings.section import Section

TOPIC_NAME = r"^[A-Za-z0-9._-]{1,249}$"
_SERVER = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::(?P<port>[0-9]{1,5}))?")


class KafkaSettings(Section):
    bootstrap_servers: str = "localhost:9092"
    """Brokers to start from, as `host:port`, with commas between them."""
    input_topic: str = Field("articles", pattern=TOPIC_NAME)
    """The Kafka topic that articles are read from."""
    previous_input_topic: str | None = Field(None, pattern=TOPIC_NAME)
    """To move a deployment and its state to a new `input_topic`, name its old one here."""
    start_from: Literal["earliest", "latest"] = "earliest"
    """Where a new deployment starts to read its input. Partitions that are added later are read
    from their start."""
    partitions: int = Field(1, ge=1, le=1000)
    """Partitions of the Kafka topics that are created at the first start. Streams are spread over
    them, so this is the most detectors that can work at once."""
    replication_factor: int | None = Field(None, ge=1, le=100)
    """Replicas of those Kafka topics. By default 3, or as many as a smaller cluster can hold."""
    timeout_seconds: float = Field(30, gt=0, le=3600)
    """How long to wait for an answer from Kafka."""
    session_timeout_seconds: float = Field(10, ge=1, le=1800)
    """How long a process may be silent before its partitions go to another."""
    on_gap: Literal["stop", "skip"] = "stop"
    """What to do when retention has deleted records that were not yet read."""
    pause_on_rejections: bool = True
    """Pause an input partition when over 100 of its last 200 records are rejected."""

    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    """As in every Kafka client: whether to use TLS, a SASL login, or both."""
    ssl_ca_file: FilePath | None = None
    """PEM certificates to trust, in place of the system's."""
    ssl_cert_file: FilePath | None = None
    """The client's PEM certificate, for mutual TLS."""
    ssl_key_file: FilePath | None = None
    """The client's PEM key, unless it is in the certificate's file."""
    ssl_key_password: SecretStr | None = None
    """The password of that key."""
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = "PLAIN"
    """How to log in."""
    sasl_username: str | None = None
    """The user, or for `oauth_token_url` the client id."""
    sasl_password: SecretStr | None = None
    """The password, or for `oauth_token_url` the client secret."""
    sasl_password_file: FilePath | None = None
    """A file that holds `sasl_password`."""
    oauth_token_url: HttpUrl | None = None
    """An OAuth 2 endpoint that gives tokens for client credentials."""
    oauth_scope: str | None = None
    """The scope to ask that endpoint for."""
    oauth_token_file: FilePath | None = None
    """A file in which something else keeps a fresh token."""
    oauth_token_provider: ImportString[Callable[[], str]] | None = None
    """Your own function that returns a token, as `module:function`."""
    oauth_extensions: dict[str, str] = Field(default_factory=dict)
    """SASL extensions to send with the token."""

    @field_validator("bootstrap_servers")
    @classmethod
    def _check_servers(cls, servers: str) -> str:
        each = [server.strip() for server in servers.split(",")]
        for server in each:
            match = _SERVER.fullmatch(server)
            if match is None or int(match["port"] or 0) > 65535:
                raise ValueError("give brokers as host:port, with commas between them")
        return ",".join(each)

    @model_validator(mode="after")
    def _check_tls(self) -> Self:
        # Ignoring these would send in the clear what the user means to be encrypted.
        if (given := self._given("ssl_")) and not self.uses_tls:
            raise ValueError(f"{given[0]} needs security_protocol SSL or SASL_SSL")
        if (given := self._given("ssl_key_")) and not self.ssl_cert_file:
            raise ValueError(f"{given[0]} needs ssl_cert_file")
        return self

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        if not self.uses_sasl:
            if given := self._given("sasl_") + self._given("oauth_"):
                raise ValueError(f"{given[0]} needs security_protocol SASL_SSL or SASL_PLAINTEXT")
            return self
        if self.sasl_mechanism == "OAUTHBEARER":
            if len(self._given("oauth_token_")) != 1:
                raise ValueError(
                    "OAUTHBEARER needs one of oauth_token_url, oauth_token_file"
                    " and oauth_token_provider"
                )
            if not self.oauth_token_url:
                return self
        elif given := self._given("oauth_"):
            raise ValueError(f"{given[0]} needs sasl_mechanism OAUTHBEARER")
        if not self.sasl_username or len(self._given("sasl_password")) != 1:
            raise ValueError(
                "the login needs sasl_username, and one of sasl_password and sasl_password_file"
            )
        return self

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    def _given(self, prefix: str) -> list[str]:
        """The settings that start with `prefix` and differ from their defaults."""
        return [
            name
            for name, field in type(self).model_fields.items()
            if name.startswith(prefix)
            and getattr(self, name) != field.get_default(call_default_factory=True)
        ]
