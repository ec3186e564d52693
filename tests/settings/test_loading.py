import os

import pytest

from tdtstream.errors import SettingsError
from tdtstream.settings import load_settings


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("TDTSTREAM_")]:
        monkeypatch.delenv(name)

    def load(yaml="", flags=None, **environment):
        file = tmp_path / "settings.yaml"
        file.write_bytes(yaml if isinstance(yaml, bytes) else yaml.encode())
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        return load_settings(file, flags)

    return load


def refusal(load, *args, **kwargs):
    with pytest.raises(SettingsError) as caught:
        load(*args, **kwargs)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_flags_beat_the_environment_which_beats_the_file(load):
    settings = load(
        "detector: {measure: ts, granularity: event, max_topics: 7}",
        {"detector.measure": "wp", "detector.granularity": None},
        TDTSTREAM_DETECTOR__MEASURE="ir",
        TDTSTREAM_DETECTOR__GRANULARITY="saga",
    )
    detector = settings.detector
    assert (detector.measure, detector.granularity, detector.max_topics) == ("wp", "saga", 7)


def test_nested_keys_lists_and_maps_merge_across_sources(load):
    settings = load(
        "input: {fields: {title: headline}}",
        TDTSTREAM_INPUT__FIELDS__TEXT="body.html",
        TDTSTREAM_INPUT__PASS_THROUGH='["desk"]',
        TDTSTREAM_NAME="news",
    )
    assert (settings.input.fields.title, settings.input.fields.text) == ("headline", "body.html")
    assert (settings.input.pass_through, settings.name) == (("desk",), "news")


@pytest.mark.parametrize("yaml", ["", "# none\n", "kafka:\ninput:\n  fields:\n", "\ufeffhttp:\r\n"])
def test_empty_files_and_sections_leave_the_defaults(load, yaml):
    assert load(yaml) == load_settings()


@pytest.mark.parametrize(
    ("yaml", "expected"),
    [
        ("kafka: {bootstrap_server: x}", "did you mean kafka.bootstrap_servers?"),
        ("detecter: {measure: ts}", "'detecter'; did you mean detector?"),
        ("measure: ts", "did you mean detector.measure?"),
        ("detector.measure: ts", "nested sections"),
        ("7: x", "unknown setting '7'"),
        ("detector: {measure: cosine}", "detector.measure in "),
        ("detector: 3", "should be a section"),
        ("input: {timezone: Mars/Olympus}", "input.timezone"),
        ("input: {timezone: Asia}", "input.timezone"),
        ("input: {pass_through: desk}", "should be a list"),
        ("tagger: {model: absent.model}", "there is no file absent.model"),
        ("name: a\nkafka: [", "settings.yaml:2: not valid YAML"),
        ("http: {port: 1}\nhttp: {host: x}", ":2: not valid YAML: 'http' is given twice"),
        ("- a", "must hold settings"),
        ("name: 2025-13-45", "not valid YAML"),
        (b"name: \x93\xfa", "not valid YAML in UTF-8"),
    ],
)
def test_a_fault_in_the_file_is_named(load, yaml, expected):
    assert expected in refusal(load, yaml)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("TDTSTREAM_HTTP_PORT", "9000", "did you mean TDTSTREAM_HTTP__PORT?"),
        ("TDTSTREAM_KAFAK__BOOTSTRAP_SERVERS", "b:1", "mean TDTSTREAM_KAFKA__BOOTSTRAP_SERVERS?"),
        ("TDTSTREAM_HTTP__PORT", "eighty", "http.port in the environment"),
        ("TDTSTREAM_INPUT__PASS_THROUGH", "desk", "PASS_THROUGH takes a list"),
        ("TDTSTREAM_KAFKA", "b:1", "TDTSTREAM_KAFKA"),
        ("TDTSTREAM_KAFKA__SSL_KEY_PASSWORD_FILE", "absent", "No such file"),
    ],
)
def test_a_fault_in_the_environment_is_named(load, name, value, expected):
    assert expected in refusal(load, **{name: value})


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SettingsError, match=r"absent\.yaml: No such file"):
        load_settings(tmp_path / "absent.yaml")


def test_kubernetes_service_links_are_not_settings(load):
    settings = load(
        TDTSTREAM_PORT="tcp://10.0.0.1:8080",
        TDTSTREAM_SERVICE_HOST="10.0.0.1",
        TDTSTREAM_SERVICE_PORT_HTTP="8080",
        TDTSTREAM_PORT_8080_TCP_ADDR="10.0.0.1",
        TDTSTREAM_VIEWER_PORT="tcp://10.0.0.2:80",
        TDTSTREAM_KAFKA_SERVICE_PORT="9092",
        TDTSTREAM_TEST_KAFKA="b:1",
    )
    assert settings.http.port == 8080


def test_a_secret_can_come_from_a_file(load, tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2\n")
    settings = load(
        f"kafka: {{security_protocol: SSL, ssl_cert_file: {secret}}}",
        TDTSTREAM_KAFKA__SSL_KEY_PASSWORD_FILE=secret,
    )
    assert settings.kafka.ssl_key_password.get_secret_value() == "hunter2"
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize("value", ["hunter2", "[hunter2]", "*hunter2", "!hunter2 x", '"hunter2'])
def test_errors_never_show_a_secret(load, value):
    assert "hunter2" not in refusal(load, f"kafka:\n  sasl_password: {value}\n")


def test_the_file_may_be_named_by_a_string(load, tmp_path):
    assert load("name: news") == load_settings(str(tmp_path / "settings.yaml"))
