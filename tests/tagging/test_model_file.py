"""The model file: what is refused, what is shared, and how it is replaced while in use."""

import gc
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tdtstream.errors import DamagedDataError, IncompatibleDataError, TdtstreamError
from tdtstream.settings.tagger import TaggerSettings
from tdtstream.tagging import Model, Taggers, storage
from tests.tagging.support import MATCH, QUAKE, VOTE, examples, names, text, trained

FIXTURE = Path(__file__).parents[1] / "fixtures" / "tagger-1.model"


@pytest.fixture(scope="module")
def japanese():
    return trained(examples("ja"))


def served_by(taggers, body=QUAKE, lang="ja"):
    return taggers.tag([text(body, lang=lang)])[0].model


def test_a_model_from_the_first_release_gives_the_same_scores():
    taggings = Model.load(FIXTURE).tag([text(f"{VOTE} {MATCH}"), text(QUAKE, lang="ja")])

    found = [(tag.tag, tag.share, tag.confidence) for each in taggings for tag in each.tags]
    released = [("sport", 0.5967, 0.8684), ("politics", 0.4033, 0.6378), ("disaster", 1.0, 0.7367)]
    assert found == [pytest.approx(row, abs=2e-4) for row in released]


def test_damage_anywhere_is_refused_even_while_the_intact_model_is_in_use(model_file, copies):
    in_use, content = Model.load(model_file), model_file.read_bytes()
    places = [0, *range(12, 40), *range(40, len(content), len(content) // 20), len(content) - 1]
    flipped = [content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :] for at in places]

    for damaged in [*flipped, *(content[:at] for at in places), content + b"\0"]:
        model_file.write_bytes(damaged)
        with pytest.raises(DamagedDataError, match=model_file.name):
            Model.load(model_file)

    assert names(in_use, MATCH) == ["sport"]
    assert len(copies()) == 1


def test_a_newer_format_is_refused_by_name(model_file):
    content = model_file.read_bytes()
    model_file.write_bytes(content[:8] + b"\x02" + content[9:])

    with pytest.raises(IncompatibleDataError, match="has format 2"):
        Model.load(model_file)


def test_a_model_from_another_text_analysis_still_tags(model, model_file):
    description, arrays, _ = storage.read(model_file)
    storage.write(model_file, description.replace(b'_version":', b'_version":9'), arrays)

    [tagging], [expected] = Model.load(model_file).tag([text(VOTE)]), model.tag([text(VOTE)])
    assert tagging.tags == expected.tags != []


def test_a_failed_save_leaves_nothing_behind(model, tmp_path):
    (tmp_path / "taken").mkdir()

    with pytest.raises(TdtstreamError, match="cannot write the model"):
        model.save(tmp_path / "taken")

    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_a_replaced_model_is_picked_up_and_a_bad_one_is_not(model, japanese, model_file, caplog):
    taggers = Taggers(TaggerSettings(model=model_file))
    assert served_by(taggers) == model.name

    japanese.save(model_file)
    assert served_by(taggers) == japanese.name
    assert served_by(taggers, MATCH, "en") is None

    model_file.write_text("not a model")
    assert served_by(taggers) == served_by(taggers) == japanese.name
    assert caplog.text.count("is not a tagger model") == 1

    model_file.unlink()
    assert served_by(taggers) == japanese.name

    model.save(model_file)
    assert served_by(taggers) == model.name


def test_a_copy_over_the_served_file_is_safe_at_every_stage(model, japanese, model_file, tmp_path):
    japanese.save(tmp_path / "new")
    taggers = Taggers(TaggerSettings(model=model_file))
    before = taggers.tag([text(MATCH)])

    with (tmp_path / "new").open("rb") as source, model_file.open("wb", buffering=0) as target:
        assert taggers.tag([text(MATCH)]) == before
        target.write(source.read(20_000))
        assert taggers.tag([text(MATCH)]) == before
        shutil.copyfileobj(source, target)

    assert served_by(taggers) == japanese.name


def test_several_files_serve_side_by_side(model, japanese, model_file, tmp_path):
    japanese.save(tmp_path / "ja")

    taggers = Taggers(TaggerSettings(model=tmp_path / "ja", extra_models=[model_file]))

    assert served_by(taggers) == japanese.name
    assert served_by(taggers, MATCH, "en") == model.name


def test_processes_share_one_copy_which_outlives_none_of_them(japanese, model_file, copies):
    script = "import sys, pathlib, tdtstream.tagging as t"
    script += "; model = t.Model.load(pathlib.Path(sys.argv[1])); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, model_file], **pipes) as worker:
        worker.stdout.readline()
        (copy,) = copies()
        inode = copy.stat().st_ino
        Model.load(model_file)
        gc.collect()
        assert [each.stat().st_ino for each in copies()] == [inode]
        worker.kill()

    japanese.save(model_file)
    loaded = Model.load(model_file)
    assert [each.name[:12] for each in copies()] == [loaded.name]
    del loaded
    gc.collect()
    assert copies() == []
