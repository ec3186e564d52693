import os
import subprocess
import sys

import pytest

from tests.ops.support import ROOT

OUTER = """
from toy.inner import inner
from toy.jit import kernel

@kernel
def outer():
    return inner()

print(outer(), len(outer.program.stats.cache_hits))
"""


@pytest.fixture
def toy(tmp_path):
    """A package with one kernel that calls another, in another file."""
    (package := tmp_path / "toy").mkdir()
    (package / "jit").mkdir()
    for source in (ROOT / "tdtstream/jit").glob("*.py"):
        (package / "jit" / source.name).write_text(source.read_text().replace("tdtstream", "toy"))
    (package / "outer.py").write_text(OUTER)
    return package


def answer_and_hits(toy, value):
    inner = f"from toy.jit import kernel\n@kernel\ndef inner():\n    return {value}\n"
    (toy / "inner.py").write_text(inner)
    # A folder cannot be made below a file, so only the package's own is left for the cache.
    nowhere = str(toy / "outer.py/cache")
    env = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], nowhere)
    command = [sys.executable, "-B", "-m", "toy.outer"]
    return subprocess.check_output(command, cwd=toy.parent, env=env, text=True).split()


def test_a_cached_kernel_is_used_until_one_that_it_calls_changes(toy):
    assert answer_and_hits(toy, 1) == ["1", "0"]
    assert answer_and_hits(toy, 1) == ["1", "1"]
    assert answer_and_hits(toy, 2) == ["2", "0"]


def test_kernels_work_with_nowhere_to_cache_them(toy):
    (toy / "__pycache__").touch()
    assert answer_and_hits(toy, 1) == ["1", "0"]


def test_old_code_is_not_run_after_the_new_failed_to_be_cached(toy):
    answer_and_hits(toy, 1)
    cache = toy / "__pycache__"
    [old_code] = cache.glob("*.nbc")
    stored = old_code.read_bytes()
    answer_and_hits(toy, 2)
    # As if that process had died after it wrote the index.
    for code in cache.glob("*.nbc"):
        code.unlink()
    old_code.write_bytes(stored)
    assert answer_and_hits(toy, 2) == ["2", "0"]
