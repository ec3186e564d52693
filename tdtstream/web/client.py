"""A client of the API, with its failures put in one line."""

from collections.abc import Iterator, Mapping
from typing import Any

import httpx
from pydantic import SecretStr

from tdtstream.errors import TdtstreamError
from tdtstream.settings.http import HttpSettings

_TIMEOUT_SECONDS = 60
_PAGE = 500
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Client:
    def __init__(self, settings: HttpSettings, url: str | None = None) -> None:
        """Talk to `url`, or else to the server that these settings would start here."""
        host = _ANY_ADDRESS.get(settings.host, settings.host)
        local = httpx.URL(scheme="http", host=host, port=settings.port)
        self._url = str(url or local).rstrip("/")
        self._headers = authorization(settings.edit_token or settings.read_token)
        # A proxy that the environment names must not be handed this machine's own token.
        self._trust_env = url is not None

    def get(self, path: str, **query: object) -> Any:
        return self._read(self._request("GET", path, params=_given(query)))

    def download(self, path: str, **query: object) -> bytes:
        return self._request("GET", path, params=_given(query)).content

    def post(self, path: str, **body: object) -> Any:
        return self._read(self._request("POST", path, json=_given(body)))

    def pages(self, path: str, key: str, most: int | None = None, **query: object) -> Iterator[Any]:
        """The items under `key` in each page, up to `most` of them."""
        cursor = None
        while most is None or most > 0:
            page = self.get(path, **query, limit=min(most or _PAGE, _PAGE), cursor=cursor)
            yield from page[key]
            most = most and most - len(page[key])
            if (cursor := page["next"]) is None:
                return

    def _request(self, method: str, path: str, **content: Any) -> httpx.Response:
        try:
            reply = httpx.request(
                method,
                f"{self._url}/api/{path}",
                headers=self._headers,
                timeout=_TIMEOUT_SECONDS,
                trust_env=self._trust_env,
                verify=needs_certificates(self._url),
                **content,
            )
        except httpx.ConnectError as error:
            raise TdtstreamError(
                f"cannot ask the viewer at {self._url}: {error}. "
                "Check that `tdtstream run` or `demo` serves that address, or give --server"
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise TdtstreamError(f"cannot ask the viewer at {self._url}: {error}") from error
        if reply.is_success:
            return reply
        answer = self._read(reply)
        detail = answer.get("detail") if isinstance(answer, dict) else None
        if detail in (None, "Not Found"):
            raise self._no_viewer(reply)
        raise TdtstreamError(detail)

    def _read(self, reply: httpx.Response) -> Any:
        try:
            return reply.json()
        except ValueError:
            raise self._no_viewer(reply) from None

    def _no_viewer(self, reply: httpx.Response) -> TdtstreamError:
        return TdtstreamError(f"{self._url} is no viewer: it answered {reply.status_code}")


def authorization(token: SecretStr | None) -> dict[str, str]:
    """The headers that present a token."""
    return {"authorization": f"Bearer {token.get_secret_value()}"} if token else {}


def needs_certificates(url: str) -> bool:
    """For httpx's `verify`. Loading them takes longer than a request, and plain HTTP uses none."""
    return not url.lower().startswith("http://")


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}
