"""Fetches schemas by Confluent's REST API, which other registries offer too."""

import logging
import ssl
from urllib.parse import quote

import httpx
import msgspec
from msgspec import Struct

from tdtstream.errors import SettingsError, TdtstreamError
from tdtstream.settings.input import InputSettings

logging.getLogger("httpx").setLevel(logging.WARNING)

_TIMEOUT_SECONDS = 10
#: The registry's codes for a missing schema, subject or version. A plain 404 is a wrong address.
_NOT_FOUND = range(40400, 40500)


class RegistryError(TdtstreamError):
    """The registry gave no answer about a schema. That says nothing of the record."""


class UnknownSchemaError(TdtstreamError):
    """The registry answered that it has no such schema."""


class Reference(Struct, frozen=True):
    name: str
    subject: str
    version: int


class Schema(Struct, frozen=True, rename="camel"):
    #: For Protobuf, a file descriptor in base64.
    schema: str
    schema_type: str | None = None
    references: list[Reference] | None = None


class _Refusal(Struct):
    error_code: int = 0


class RegistryClient:
    def __init__(self, settings: InputSettings) -> None:
        url = httpx.URL(str(settings.schema_registry_url))
        user, password = settings.schema_registry_username, settings.schema_registry_password
        login = (user or url.username, password.get_secret_value() if password else url.password)
        #: Without its password, and so safe to log.
        self._url = str(url.copy_with(userinfo=b"")).rstrip("/")
        self._login = login if login[0] else None
        self._tls = _tls_context(settings)

    def fetch(self, path: str) -> list[tuple[str, Schema]]:
        """The schema at `path`, last, after those that it refers to. Each comes with its name."""
        # Schemas are few and are kept, so no connection is.
        with httpx.Client(auth=self._login, verify=self._tls, timeout=_TIMEOUT_SECONDS) as http:
            schemas: dict[str, Schema] = {}
            self._gather(http, path, path, schemas, {path})
            return list(schemas.items())

    def _gather(
        self, http: httpx.Client, name: str, path: str, schemas: dict[str, Schema], seen: set[str]
    ) -> None:
        schema = self._get(http, path)
        if schema.schema_type == "PROTOBUF":
            schema = self._get(http, path, format="serialized")
        # A JSON record is read without its schema.
        for reference in () if schema.schema_type == "JSON" else schema.references or ():
            if reference.name not in seen:
                seen.add(reference.name)
                place = f"subjects/{quote(reference.subject, safe='')}/versions/{reference.version}"
                self._gather(http, reference.name, place, schemas, seen)
        schemas[name] = schema

    def _get(self, http: httpx.Client, path: str, **query: str) -> Schema:
        try:
            # Records outlive the deletion of the subjects that their schemas refer to.
            response = http.get(f"{self._url}/{path}", params={"deleted": "true", **query})
            if response.is_success:
                return msgspec.json.decode(response.content, type=Schema)
            # Older registries know no GUIDs, and so cannot have given one.
            if response.status_code == httpx.codes.NOT_FOUND and (
                path.startswith("schemas/guids/")
                or msgspec.json.decode(response.content, type=_Refusal).error_code in _NOT_FOUND
            ):
                raise UnknownSchemaError(f"the Schema Registry has no {path}")
            cause = f"HTTP status {response.status_code}"
            if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
                cause += "; check input.schema_registry_username and schema_registry_password"
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
        except msgspec.DecodeError:
            cause = "its answer is not a registry's; check input.schema_registry_url"
        raise RegistryError(f"cannot read the Schema Registry at {self._url}: {cause}")


def _tls_context(settings: InputSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.schema_registry_ca_file)
        if certificate := settings.schema_registry_cert_file:
            # With no password at all, OpenSSL would wait for one at the terminal.
            context.load_cert_chain(certificate, settings.schema_registry_key_file, "")
    except OSError as error:
        raise SettingsError(
            "input.schema_registry_ca_file, schema_registry_cert_file or schema_registry_key_file "
            f"is not the PEM file that it should be: {error}"
        ) from None
    return context
