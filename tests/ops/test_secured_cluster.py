import asyncio
import base64
import json
import logging
import re
import shutil
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.connections import start_admin
from tdtstream.kafka.client.reader import read_topic
from tdtstream.kafka.deployment.topics import ensure_topics
from tests.ops.secure import LOGIN_SECONDS, PASSWORD, SecureCluster, allow, token
from tests.ops.support import ROOT, Site, article, wait_for

WRONG = "hunter2-is-wrong"


@pytest.fixture(scope="module")
def cluster(make_broker, tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs certificates: install openssl")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead_end = f"127.0.0.1:{deaf.getsockname()[1]}"
        cluster = SecureCluster(make_broker, tmp_path_factory.mktemp("certificates"), dead_end)
        yield cluster
    cluster.broker.kill()


@pytest.fixture
def site(cluster, deployment, tmp_path):
    return Site(cluster.broker.servers, deployment, tmp_path)


@pytest.fixture(scope="module")
def token_url():
    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"]))
            client = base64.b64decode(self.headers["Authorization"].split()[1]).decode()
            known = client == f"news:{PASSWORD}" and form == b"grant_type=client_credentials"
            self.send_response(200 if known else 401)
            self.end_headers()
            grant = {"access_token": token(2 * LOGIN_SECONDS), "expires_in": 2 * LOGIN_SECONDS}
            self.wfile.write(json.dumps(grant if known else {}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/token"
        server.shutdown()


def least_rights(site):
    """Read from the manual, so that what it promises is what is tested."""
    page = (ROOT / "docs/clusters.md").read_text()
    rows = re.findall(r"^\| (topic|group|transactional-id) \| `(.+)` \| (.+) \|$", page, re.M)
    names = {"articles": site.names.articles, "tdtstream.*": f"{site.name}.*"}
    return [(each, kind, names[name]) for kind, name, cell in rows for each in cell.split(", ")]


def broken_provider():
    raise ValueError(f"cannot sign with {WRONG}")


def test_each_kind_of_login_reads_with_only_the_right_to_read(cluster, site, token_url, caplog):
    site.create(site.names.articles)
    site.produce(site.names.articles, [article(1)])
    allow(site, [("Read", "topic", site.names.articles)])
    (password_file := site.folder / "password").write_text(f"{PASSWORD}\n")
    (token_file := site.folder / "token").write_text(token(600))
    caplog.set_level(logging.DEBUG)

    for login in (
        cluster.with_certificate(),
        cluster.with_login("PLAIN"),
        cluster.with_login("SCRAM-SHA-256"),
        cluster.with_login(
            "SCRAM-SHA-512", sasl_password=None, sasl_password_file=str(password_file)
        ),
        cluster.with_login("OAUTHBEARER", oauth_token_url=token_url),
        cluster.with_login("OAUTHBEARER", oauth_token_file=str(token_file)),
        cluster.with_login("OAUTHBEARER", oauth_token_provider="tests.ops.secure:token"),
    ):
        site.configure(login)
        (batch,) = read_topic(site.settings.kafka, site.names.articles)
        assert batch.records[0].value == article(1)

    assert caplog.text
    assert PASSWORD not in caplog.text + repr(site.settings)
    assert "Bearer" not in caplog.text


def test_each_wrong_login_gets_one_line_without_the_secret(cluster, site, token_url):
    (expired := site.folder / "token").write_text(token(-30))
    other_host = cluster.mutual_tls.replace("127.0.0.1", "localhost")
    no_certificate = dict.fromkeys(["ssl_cert_file", "ssl_key_file", "ssl_key_password"])
    broken = f"{__name__}:broken_provider"

    for login, complaint in (
        (cluster.with_login("PLAIN", sasl_password=WRONG), "refused the PLAIN login"),
        (cluster.with_login("SCRAM-SHA-512", sasl_password=WRONG), "refused the SCRAM-SHA-512"),
        (cluster.with_login("OAUTHBEARER", oauth_token_file=str(expired)), "refused the OAUTH"),
        (cluster.with_login("OAUTHBEARER", oauth_token_provider=broken), "raised ValueError"),
        (
            cluster.with_login("OAUTHBEARER", oauth_token_url=token_url, sasl_password=WRONG),
            r"gave no token \(HTTP 401\)",
        ),
        (cluster.with_certificate(ssl_ca_file=None), "is not trusted"),
        (cluster.with_certificate(bootstrap_servers=other_host), "Hostname mismatch"),
        (cluster.with_certificate(ssl_key_password=WRONG), "ssl_key_password"),
        (cluster.with_certificate(**no_certificate), "credentials"),
        (cluster.with_certificate(bootstrap_servers=site.servers), "security_protocol"),
        ({"bootstrap_servers": cluster.sasl}, "security_protocol"),
        ({"bootstrap_servers": cluster.misleading}, "advertised.listeners .* cannot reach"),
    ):
        site.configure(login)
        with pytest.raises(TdtstreamError, match=complaint) as raised:
            asyncio.run(start_admin(site.settings.kafka))
        assert not re.search(f"\n|{WRONG}|{PASSWORD}", str(raised.value))


def test_without_admin_rights_a_missing_topic_is_named_with_what_it_needs(cluster, site):
    site.create(site.names.articles)
    site.create(site.names.analysed)
    allow(site, least_rights(site))
    site.configure(cluster.with_certificate())
    with pytest.raises(TdtstreamError, match=f"{site.names.journal} is missing.*retention.ms=-1"):
        asyncio.run(ensure_topics(site.settings))


def test_a_broker_that_creates_topics_by_itself_is_given_no_chance(site):
    site.command("check")
    assert site.topics() == set()
    assert (
        asyncio.run(ensure_topics(site.settings))[site.names.journal].config["retention.ms"] == "-1"
    )


def test_check_names_each_missing_right(cluster, site):
    asyncio.run(ensure_topics(site.settings))
    allow(site, [("Describe", "topic", f"{site.name}*"), ("Read", "topic", site.names.articles)])
    allow(site, [("Describe", "group", site.names.group("detector"))])
    site.configure(cluster.with_certificate())

    result = site.command("check")
    assert result.exit_code == 1
    for right in (
        f"Write on the Kafka topic {site.names.events}",
        f"Read on the Kafka topic {site.names.journal}",
        f"Read on the group {site.name}.analyser",
        f"Read on the group {site.name}.detector",
        f"Write on transactional ids with the prefix {site.name}.",
    ):
        assert re.search(f"FAIL +rights +allow {right}", result.stdout), result.stdout
    assert f"topic {site.names.articles}" not in result.stdout

    allow(site, least_rights(site))
    result = site.command("check")
    assert result.exit_code == 0, result.stdout
    assert re.search(f"warn +rights +allow Delete on .*{site.names.journal}", result.stdout)
    assert re.search("warn +topics +allow DescribeConfigs", result.stdout)


def test_the_daemon_outlasts_its_logins_with_the_least_rights(cluster, site, token_url):
    asyncio.run(ensure_topics(site.settings))
    allow(site, least_rights(site))
    oauth = cluster.with_login("OAUTHBEARER", oauth_token_url=token_url)
    with (
        site.daemon("analyser", kafka=oauth) as analyser,
        site.daemon("detector", "viewer", kafka=cluster.with_login("SCRAM-SHA-512")) as detector,
    ):
        analyser.wait_until_ready()
        detector.wait_until_ready()
        count = 10 * LOGIN_SECONDS
        for number in range(count):
            site.produce(site.names.articles, [article(number)])
            time.sleep(0.3)  # So that every login expires, twice or more.
        wait_for(lambda: len(site.outcomes()) >= count, seconds=60)
        wait_for(lambda: detector.get("/api/topics?q=ferry").json()["topics"], seconds=60)

    assert site.outcomes() == [f"a{number}" for number in range(count)]
    for daemon in analyser, detector:
        assert daemon.process.returncode == 0
        assert PASSWORD not in daemon.log.read_text()
