"""Tokens, host names, other sites' requests and limits, against servers started here."""

import logging
import socket

import pytest
from pydantic import ValidationError

from tdtstream.errors import SettingsError
from tdtstream.settings.http import HttpSettings
from tdtstream.web.guard import MAX_BODY_BYTES
from tdtstream.web.standalone import Standalone
from tests.web.support import EDIT_TOKEN, READ_TOKEN, TOKENS, bearer

PROBES = ("/metrics", "/healthz", "/readyz")
TAKEDOWN = ("/api/articles/take-down", {"article_id": "x"})


def access(site, headers=None):
    """The statuses of a read and of a command."""
    path, body = TAKEDOWN
    read = site.http.get("/api/topics", headers=headers)
    return read.status_code, site.http.post(path, json=body, headers=headers).status_code


@pytest.mark.parametrize(
    ("http", "anonymous", "reader", "editor"),
    [
        ({}, (200, 200), (200, 200), (200, 200)),
        ({"edit_token": EDIT_TOKEN}, (200, 403), (200, 403), (200, 200)),
        ({"read_token": READ_TOKEN}, (401, 401), (200, 403), (401, 401)),
        ({"host": "0.0.0.0"}, (401, 401), (401, 401), (401, 401)),
        ({"host": "0.0.0.0", "edit_token": EDIT_TOKEN}, (401, 401), (401, 401), (200, 200)),
        ({"host": "0.0.0.0", **TOKENS}, (401, 401), (200, 403), (200, 200)),
    ],
)
def test_who_may_read_and_edit(make_site, http, anonymous, reader, editor):
    site = make_site(http=http)
    assert access(site) == access(site, bearer(EDIT_TOKEN[:-1])) == anonymous
    assert access(site, bearer(READ_TOKEN)) == reader
    assert access(site, bearer(EDIT_TOKEN)) == editor
    assert site.http.get("/").status_code == anonymous[0]
    assert [site.http.get(path).status_code for path in PROBES] == [200] * 3


def test_every_route_needs_a_token_and_every_command_the_edit_token(make_site):
    site = make_site(http=TOKENS)
    paths = site.http.get("/api/openapi.json", headers=bearer(READ_TOKEN)).json()["paths"]
    assert site.http.get("/api/openapi.json").status_code == 401
    for path, methods in paths.items():
        for method in methods:
            assert site.http.request(method, path, json={}).status_code == 401
        if "post" in methods:
            status = site.http.post(path, json={}, headers=bearer(READ_TOKEN)).status_code
            assert status == (422 if path == "/api/dry-run" else 403)


def test_a_token_works_in_no_url_and_reaches_no_log(make_site, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.ERROR, "httpx")
    caplog.handler.setLevel(logging.DEBUG)
    site = make_site(http=TOKENS)
    reply = site.http.get("/api/status", params={"token": EDIT_TOKEN, "access_token": EDIT_TOKEN})
    assert reply.status_code == 401
    assert access(site, bearer(EDIT_TOKEN)) == (200, 200)
    assert EDIT_TOKEN not in caplog.text + repr(site.settings)


@pytest.mark.parametrize(
    "tokens", [{"read_token": "short"}, {"read_token": READ_TOKEN, "edit_token": READ_TOKEN}]
)
def test_weak_tokens_are_refused_without_being_shown(tokens):
    with pytest.raises(ValidationError) as refusal:
        HttpSettings(**tokens)
    assert tokens["read_token"] not in str(refusal.value)


def test_without_the_viewer_any_address_serves_probes_and_nothing_else(make_site):
    site = make_site(with_viewer=False, http={"host": "0.0.0.0"})
    named = {"host": "detector-0.news.example"}
    assert [site.http.get(path, headers=named).status_code for path in PROBES] == [200] * 3
    assert site.http.get("/").status_code == 404
    assert site.post("dry-run", title="Ferry fire").status_code == 401


def test_a_rebound_name_is_refused_unless_tokens_guard_the_server(site, make_site):
    for host in ("rebound.example:8080", "localhost.rebound.example", "127.0.0.1.example", "["):
        assert access(site, {"host": host}) == (403, 403)
        assert site.http.get("/metrics", headers={"host": host}).status_code == 403
    for host in ("localhost:9000", "127.0.0.1", "[::1]:8080"):
        assert site.http.get("/api/topics", headers={"host": host}).status_code == 200
    proxied = {"host": "news.example"} | bearer(EDIT_TOKEN)
    assert access(make_site(http=TOKENS), proxied) == (200, 200)


def test_a_request_through_a_proxy_counts_as_off_the_machine(site, make_site):
    guarded = make_site(http={"edit_token": EDIT_TOKEN})
    for name in ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP"):
        proxied = {name: "127.0.0.1"}
        assert access(site, proxied) == access(guarded, proxied) == (401, 401)
        assert access(guarded, proxied | bearer(EDIT_TOKEN)) == (200, 200)
        assert site.http.get("/healthz", headers=proxied).status_code == 200
    assert site.get("status")["events"] == 0


def test_other_sites_can_neither_read_nor_command(site):
    for headers in (
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ):
        assert access(site, headers) == (403, 403)
    form = site.http.post(TAKEDOWN[0], content='{"article_id": "x"}')
    assert form.status_code == 415
    assert site.get("status")["events"] == 0
    assert access(site, {"origin": site.url}) == (200, 200)


def test_every_reply_carries_the_policy(site):
    for path in ("/", "/api/topics", "/static/main.js", "/missing"):
        headers = site.http.get(path).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert "access-control-allow-origin" not in headers
    assert site.http.get("/api/topics").headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b" " * (MAX_BODY_BYTES + 1), 413),
        (iter([b"{}"]), 411),
        (b"{", 422),
        (b"[" * 100_000, 400),
        (rb'{"title": "\ud800"}', 422),
    ],
    ids=["huge", "endless", "cut", "deep", "surrogate"],
)
def test_a_bad_body_is_refused(site, content, status):
    json = {"content-type": "application/json"}
    assert site.http.post("/api/dry-run", content=content, headers=json).status_code == status


def test_a_busy_port_is_one_line(make_site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SettingsError, match=f"127.0.0.1:{port}: Address already in use"):
            make_site(http={"port": port})


class Starting(Standalone):
    def start(self, detector):
        pass


def test_readiness_gives_its_reasons(make_site):
    site = make_site(process=Starting)
    reply = site.http.get("/readyz")
    assert (reply.status_code, reply.json()["reasons"]) == (503, ["the detector is starting"])
    assert site.post("articles/take-down", article_id="x").status_code == 503
