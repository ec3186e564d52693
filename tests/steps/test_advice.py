"""The tagger's commands say how to map articles of another shape, as `replay` does."""

import json

import pytest
from typer.testing import CliRunner

from tdtstream.cli import app


@pytest.mark.parametrize(("unmapped", "advised"), [(1, False), (3, True)])
def test_training_says_how_to_map_a_file_that_is_mostly_rejected(tmp_path, unmapped, advised):
    records = [{"title": "Ferry"}] * 2 + [{"story": {"headline": "Ferry"}}] * unmapped
    (file := tmp_path / "articles.jsonl").write_text("\n".join(map(json.dumps, records)))
    result = CliRunner().invoke(app, ["tagger", "train", str(file), "--output", f"{file}.tagger"])
    assert result.exit_code == 1
    assert ("input.fields.title: story.headline" in result.stderr) == advised


def test_training_says_how_to_reach_tags_in_a_list_of_objects(tmp_path):
    (file := tmp_path / "articles.jsonl").write_text('{"title": "T", "tags": [{"name": "sport"}]}')
    result = CliRunner().invoke(app, ["tagger", "train", str(file), "--output", f"{file}.tagger"])
    assert result.stderr.splitlines()[-1].endswith("such as 'tags.name'.")
