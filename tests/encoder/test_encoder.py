"""Loading a model, and what its vectors are."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file

from tdtstream.encoder import load_encoder
from tdtstream.errors import TdtstreamError
from tdtstream.settings.encoder import EncoderSettings

TEXTS = [
    "A strong earthquake shook northern Japan on Monday.",
    "月曜日、北日本で強い地震があった。",
    "Un fort séisme a secoué le nord du Japon lundi.",
    "The champions won the cup final on penalties.",
]
#: The first text's cosine with each, and its first numbers, by sentence-transformers in float32.
COSINES = [1.0, 0.888, 0.946, -0.18]
NUMBERS = [-0.056, -0.101, 0.06, 0.005, 0.062, -0.023, -0.099, 0.002]


def load(model):
    return load_encoder(EncoderSettings(model=str(model)))


@pytest.fixture(scope="module")
def encoder(encoder_model):
    return load(encoder_model)


def test_vectors_agree_with_sentence_transformers(encoder):
    vectors = encoder.vectors(TEXTS)
    assert vectors @ vectors[0] == pytest.approx(COSINES, abs=0.015)
    assert vectors[0, : len(NUMBERS)] == pytest.approx(NUMBERS, abs=0.006)


def test_a_vector_does_not_depend_on_its_batch(encoder, encoder_model):
    texts = [f"{text} " * copies for text in TEXTS for copies in (1, 2, 30)]
    alone = load(encoder_model)
    assert encoder.meanings(texts) == [alone.meanings([text])[0] for text in texts]


def test_a_model_is_known_by_its_weights_and_not_its_place(tiny_model, tmp_path):
    first = tiny_model()
    copy = shutil.copytree(first, tmp_path / "copy")
    assert load(first).meanings(["fire"]) == load(copy).meanings(["fire"])
    assert load(first).identity != load(tiny_model("other", seed=1)).identity


def test_a_text_is_encoded_once(tiny_model):
    encoder = load(tiny_model())
    first = encoder.meanings(["fire port", "vote", "fire  port"])
    assert encoder.meanings(["vote", "fire port"]) == [first[1], first[0]]
    assert first[0] != first[1]
    assert encoder.encoded == 2


def test_only_the_opening_counts(tiny_model):
    one, other = load(tiny_model()).meanings(["fire " * 200 + "vote", "fire " * 200 + "cup"])
    assert one == other


def test_a_dense_layer_follows_the_pooling(tiny_model):
    plain, folder = load(tiny_model()), tiny_model("dense")
    (folder / "2_Dense").mkdir()
    (folder / "2_Dense/config.json").write_text('{"activation_function": "torch.nn.Identity"}')
    save_file({"linear.weight": -np.eye(4, 16, dtype="f4")}, folder / "2_Dense/model.safetensors")
    (folder / "modules.json").write_text(json.dumps([{"path": "2_Dense", "type": "models.Dense"}]))
    expected = -plain.vectors(["fire"])[0, :4]
    [found] = load(folder).vectors(["fire"])
    assert found == pytest.approx(expected / np.linalg.norm(expected), abs=0.002)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "version https://git-lfs", "header"),
        ("tokenizer.json", "{", "cannot use encoder.model"),
        ("config.json", "{", "config.json is damaged"),
        ("config.json", '{"model_type": "t5"}', "its type is t5, not one of bert"),
        ("modules.json", '[{"path": "", "type": "models.LSTM"}]', "LSTM is not supported"),
    ],
)
def test_a_bad_folder_is_refused_with_the_cause(tiny_model, file, content, message):
    path = tiny_model() / file
    path.write_text(content) if content else path.unlink()
    with pytest.raises(TdtstreamError, match=message):
        load(path.parent)


def test_a_missing_folder_is_not_looked_for_online(tmp_path):
    with pytest.raises(TdtstreamError, match="neither a folder nor a Hugging Face name"):
        load(tmp_path / "absent")


def start_pipeline(prelude="", **environment):
    program = f"{prelude}\nfrom tdtstream import Pipeline; Pipeline()"
    environment = os.environ | {"TDTSTREAM_ENCODER__MODEL": "acme/encoder"} | environment
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_missing_extra_is_named():
    result = start_pipeline("import sys; sys.modules['tokenizers'] = None")
    assert "pip install 'tdtstream[encoder]'" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("status", "message"), [(404, "no public model of that name"), (418, "the download failed")]
)
def test_a_failed_download_says_why(tmp_path, status, message):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        result = start_pipeline(HF_ENDPOINT=endpoint, HF_HOME=str(tmp_path), NO_PROXY="127.0.0.1")
        hub.shutdown()
    assert message in result.stderr.splitlines()[-1]


def test_without_a_model_nothing_of_the_encoder_is_imported():
    blocked = "dict.fromkeys(['ctranslate2', 'huggingface_hub', 'tokenizers'])"
    result = start_pipeline(
        f"import sys; sys.modules.update({blocked})", TDTSTREAM_ENCODER__MODEL=""
    )
    assert result.returncode == 0, result.stderr
