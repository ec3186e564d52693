import ssl
import subprocess
from datetime import UTC, datetime

import pytest

from tdtstream.records.articles import Article, InputRecord
from tdtstream.settings.input import InputSettings
from tdtstream.sources.registry import RegistryDecoder, RegistryError
from tdtstream.steps.parsing import Parser
from tests.sources.registry import JSON, PROTOBUF, avro, avro_key, framed, protobuf, serve

DATE = datetime(2025, 3, 4, 9, tzinfo=UTC)
FERRY = {"id": "a", "title": "フェリー火災", "published_at": DATE, "outlet": {"name": "Post"}}
AS_JSON = '{"id":"a","title":"フェリー火災","published_at":1741078800,"outlet":{"name":"Post"}}'


@pytest.fixture
def registry():
    with serve() as server:
        yield server


def decode(url, *records, **settings):
    settings = {f"schema_registry_{name}": value for name, value in settings.items()}
    return RegistryDecoder(InputSettings(schema_registry_url=url, **settings)).decode(list(records))


def test_every_format_gives_the_same_article_and_each_schema_is_fetched_once(registry):
    values = [avro(FERRY), protobuf(FERRY), framed(JSON, AS_JSON.encode()), AS_JSON.encode()]
    decoder = RegistryDecoder(InputSettings(schema_registry_url=registry.url))
    parser = Parser(InputSettings(fields={"source": "outlet.name"}))
    expected = Article(id="a", title="フェリー火災", published_at=DATE.timestamp(), source="Post")
    for _ in range(2):
        records = decoder.decode([InputRecord(value) for value in values])
        assert list(map(parser.parse, records)) == [expected] * 4
        registry.is_down = True


@pytest.mark.parametrize(
    ("key", "article_id"),
    [
        (avro_key("a"), "a"),
        (framed(PROTOBUF, b"\x00\x0a\x01a"), "a"),
        (b"\x00\x00\x00\x00\x63\xff\xff\xff", "0000000063ffffff"),
    ],
    ids=["Avro", "Protobuf", "a number that looks framed"],
)
def test_a_tombstones_key_is_decoded(registry, key, article_id):
    [record] = decode(registry.url, InputRecord(None, key))
    assert Parser(InputSettings()).parse(record).id == article_id


@pytest.mark.parametrize(
    ("value", "defect"),
    [
        (framed(99, b"x"), "has no schemas/ids/99"),
        (b"\x01" + bytes(20), "has no schemas/guids/"),
        (avro(FERRY)[:-3], "does not fit"),
        (avro(FERRY)[:12], "cut short"),
        (avro(FERRY) + b"more", "left over"),
        (protobuf(FERRY)[:-3], "does not fit"),
        (framed(PROTOBUF, b"\xfe\xff\xff\xff\x0f"), "cut short"),
    ],
)
def test_a_bad_record_spoils_only_itself(registry, value, defect):
    bad, good = decode(registry.url, InputRecord(value), InputRecord(avro(FERRY)))
    assert defect in bad.defect
    assert good.defect is None


def test_a_wrong_address_is_no_fault_of_the_record(registry):
    with pytest.raises(RegistryError, match="status 404"):
        decode(f"{registry.url}/elsewhere", InputRecord(avro(FERRY)))


def test_tls_and_basic_authentication(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=news"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tls.load_cert_chain(certificate, key)
    tls.verify_mode = ssl.CERT_REQUIRED
    files = {"ca_file": certificate, "cert_file": certificate, "key_file": key}
    record = InputRecord(avro(FERRY))
    with serve(tls, login="news:hunter2") as registry:
        [decoded] = decode(registry.url, record, username="news", password="hunter2", **files)
        assert decoded.value.startswith(b'{"id":"a"')
        with pytest.raises(RegistryError, match="CERTIFICATE_VERIFY_FAILED"):
            decode(registry.url, record)
        with pytest.raises(RegistryError, match="status 401") as refusal:
            decode(registry.url.replace("//", "//news:hunter3@"), record, **files)
        assert "hunter3" not in str(refusal.value)
