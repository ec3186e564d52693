"""TLS and SASL for Kafka clients. Files are read anew for each client, so secrets can rotate."""

import asyncio
import ssl
import time
from pathlib import Path
from typing import Any

import httpx
from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import AuthenticationFailedError

from tdtstream.errors import SettingsError
from tdtstream.settings.kafka import KafkaSettings

#: Each client opens several connections and retries quickly, which token endpoints would throttle.
_REUSE_SECONDS = 60


class NoTokenError(AuthenticationFailedError):  # type: ignore[misc]
    """One of aiokafka's errors, because any other kind would end its background tasks."""


def security_options(settings: KafkaSettings) -> dict[str, Any]:
    """The keyword arguments for security that all of aiokafka's clients take."""
    options: dict[str, Any] = {"security_protocol": settings.security_protocol}
    if settings.uses_tls:
        options["ssl_context"] = _tls_context(settings)
    if settings.uses_sasl:
        options["sasl_mechanism"] = settings.sasl_mechanism
        if settings.sasl_mechanism == "OAUTHBEARER":
            options["sasl_oauth_token_provider"] = _Tokens(settings)
        else:
            options["sasl_plain_username"] = settings.sasl_username
            options["sasl_plain_password"] = _password(settings)
    return options


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ssl_ca_file)
    except OSError as error:
        raise SettingsError(f"kafka.ssl_ca_file holds no PEM certificate: {error}") from None
    # From Python 3.13 on, this refuses CAs that Kafka's other clients take, as from `openssl req`.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if settings.ssl_cert_file:
        # With no password at all, OpenSSL would wait for one at the terminal.
        password = settings.ssl_key_password.get_secret_value() if settings.ssl_key_password else ""
        try:
            context.load_cert_chain(settings.ssl_cert_file, settings.ssl_key_file, password)
        except OSError as error:
            raise SettingsError(
                "kafka.ssl_cert_file, ssl_key_file and ssl_key_password do not give"
                f" a PEM certificate and its key: {error}"
            ) from None
    return context


def _password(settings: KafkaSettings) -> str:
    if settings.sasl_password_file:
        return _read_secret(settings.sasl_password_file)
    return settings.sasl_password.get_secret_value() if settings.sasl_password else ""


def _read_secret(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8").rstrip("\r\n")
    except OSError as error:
        raise SettingsError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeError:
        raise SettingsError(f"{file} is not UTF-8 text") from None


class _Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """Gets a token for each connection.

    aiokafka cannot log in again on an open connection. The broker closes it when the token
    expires, and the next one asks here.
    """

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._issued = ""
        self._reuse_until = 0.0

    def extensions(self) -> dict[str, str]:
        return self._settings.oauth_extensions

    async def token(self) -> str:
        try:
            return await asyncio.to_thread(self._fetch)
        except SettingsError as error:
            raise NoTokenError(str(error)) from None

    def _fetch(self) -> str:
        settings = self._settings
        if settings.oauth_token_file:
            return _read_secret(settings.oauth_token_file)
        if settings.oauth_token_provider:
            try:
                return settings.oauth_token_provider()
            except Exception as error:
                # Only the kind of error, since its message may hold a secret.
                kind = type(error).__name__
                raise NoTokenError(f"kafka.oauth_token_provider raised {kind}") from None
        if time.monotonic() >= self._reuse_until:
            self._issued, lifetime = self._ask_endpoint()
            self._reuse_until = time.monotonic() + min(lifetime / 2, _REUSE_SECONDS)
        return self._issued

    def _ask_endpoint(self) -> tuple[str, float]:
        settings = self._settings
        scope = {"scope": settings.oauth_scope} if settings.oauth_scope else {}
        try:
            response = httpx.post(
                str(settings.oauth_token_url),
                data={"grant_type": "client_credentials", **scope},
                auth=(settings.sasl_username or "", _password(settings)),
                timeout=settings.timeout_seconds,
            )
        except httpx.HTTPError as error:
            raise NoTokenError(f"cannot reach kafka.oauth_token_url: {error}") from None
        try:
            grant = response.json()
            return str(grant["access_token"]), float(grant.get("expires_in") or 0)
        except (ValueError, LookupError, TypeError):
            status = response.status_code
            raise NoTokenError(f"kafka.oauth_token_url gave no token (HTTP {status})") from None
