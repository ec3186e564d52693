"""The dashboard as it is deployed: behind nginx with TLS, off loopback, and in Firefox."""

import shutil
import ssl
import subprocess
import time
from contextlib import suppress
from ipaddress import ip_address

import httpx
import pytest
from playwright.sync_api import expect

from tests.web.browsing import confirm, press, watched_page
from tests.web.support import EDIT_TOKEN, READ_TOKEN, TOKENS, bearer, story
from tools.broker import free_port

pytestmark = pytest.mark.browser

FERRY = story("ferry", "Ferry catches fire", "Crew rescued at Skerrow", "Hull towed to harbour")
VOTE = story("vote", "Parliament backs rent cap")
ENTER = "\ue007"
#: The location is the one that docs/dashboard.md gives.
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {
        listen 127.0.0.1:%d ssl http2;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        location /news/ {
            proxy_pass %s/;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $remote_addr;
            client_max_body_size 4m;
        }
    }
}
"""
CERTIFICATE = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1
    -subj /CN=proxy -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"""


@pytest.fixture
def proxied(make_site, tmp_path):
    """A site with tokens, and a client of it through nginx."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or pytest.skip("needs nginx")
    site, port = make_site(http=TOKENS), free_port()
    subprocess.run(CERTIFICATE.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "nginx.conf").write_text(NGINX % (port, site.url))
    trust = ssl.create_default_context(cafile=tmp_path / "certificate.pem")
    address = f"https://127.0.0.1:{port}/news/"
    with (
        subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf"]) as proxy,
        httpx.Client(base_url=address, verify=trust, trust_env=False, timeout=30) as client,
    ):
        try:
            while not answers(client):
                assert proxy.poll() is None
                time.sleep(0.05)
            yield site, client
        finally:
            proxy.terminate()


def answers(client):
    with suppress(httpx.ConnectError):
        return client.get("healthz").is_success


@pytest.fixture
def own_address():
    """An address of one of this machine's interfaces, other than loopback."""
    listed = subprocess.run(["hostname", "-I"], capture_output=True, text=True).stdout.split()
    addresses = [each for each in listed if ip_address(each).version == 4]
    return addresses[0] if addresses else pytest.skip("needs a network interface")


def sign_in_and_rename(page, site, address):
    site.send(FERRY)
    page.goto(address)
    press(page, "Enter a token")
    page.get_by_label("Token").fill(EDIT_TOKEN)
    press(page, "Sign in")
    page.locator(".stories .headline").click()
    press(page, "Rename…")
    page.get_by_label("Headline").fill("The salvage")
    confirm(page, "Rename")
    expect(page.locator("h1")).to_have_text("The salvage")
    site.send(VOTE)
    expect(page.locator("#strip")).to_contain_text("2 live topics")


def test_behind_nginx_it_is_live_and_keeps_its_picture_through_a_502(proxied, chromium, make_site):
    site, client = proxied
    with watched_page(chromium, ignore_https_errors=True) as page:
        sign_in_and_rename(page, site, str(client.base_url))
        port = site.http.base_url.port
        site.close()
        with page.expect_response(lambda reply: reply.status == 502):
            expect(page.locator(".light")).to_have_text("Disconnected")
        with page.expect_response(lambda reply: "/topics/" in reply.url and reply.status == 502):
            page.get_by_label("Select Hull towed").check()
        press(page, "Close…")
        confirm(page, "Close the topic")
        expect(page.locator("#commands")).to_contain_text("It may still be carried out")
        expect(page.locator("h1")).to_have_text("The salvage")
        make_site(http={"port": port, **TOKENS})
        expect(page.locator("main")).to_contain_text("There is no such topic")


def test_nginx_passes_events_on_at_once_and_lets_no_one_in_without_a_token(proxied):
    site, client = proxied
    assert client.get("api/topics").status_code == 401
    with client.stream("GET", "api/events", headers=bearer(READ_TOKEN)) as stream:
        site.send(VOTE)
        assert "rent cap" in next(line for line in stream.iter_lines() if line.startswith("data"))
    assert client.get("docs").next_request.url == f"{client.base_url}#/api"


def test_off_loopback_it_needs_a_token_and_no_secure_context(make_site, page, own_address):
    assert make_site(http={"host": own_address}).http.get("/api/topics").status_code == 401
    site = make_site(http={"host": own_address, **TOKENS})
    sign_in_and_rename(page, site, site.url)
    assert page.evaluate("[location.hostname, isSecureContext]") == [own_address, False]


def test_firefox_shows_the_views_and_steers(site, firefox):
    site.send(FERRY)
    firefox.goto(site.url)
    firefox.click(".stories .headline", "Ferry catches fire")
    firefox.click("button", "Rename…")
    firefox.find("dialog")
    firefox.type("Salvage ")
    firefox.click("dialog .primary")
    firefox.find("h1", "Salvage")
    site.send(VOTE)
    firefox.find("#strip", "2 live topics")
    for key, mark in (("2", ".ridges li"), ("5", ".trial"), ("4", ".listing li")):
        firefox.type(key)
        firefox.find(mark)
    for words in ("parliam", "hull"):
        firefox.type(f"/{words}{ENTER}")
        firefox.find(".total", f"1 matching “{words}”")
    firefox.back()
    firefox.find(".listing", "Parliament backs rent cap")
    firefox.find("#q", "parliam")
