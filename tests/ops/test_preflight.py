import pytest

from tools.preflight import pip_options


def test_the_pins_are_used_wherever_they_have_wheels():
    assert "constraints.txt" in pip_options((3, 11), "Linux", "x86_64")
    assert "constraints.txt" in pip_options((3, 14), "Darwin", "arm64")
    assert pip_options((3, 13), "Darwin", "x86_64") == "--prefer-binary"


@pytest.mark.parametrize(
    ("version", "system", "advice"),
    [((3, 9), "Linux", "3.14"), ((3, 15), "Linux", "3.14"), ((3, 14), "Darwin", "3.13")],
)
def test_a_python_without_wheels_is_refused_with_one_that_has_them(version, system, advice):
    with pytest.raises(SystemExit, match=f"make PYTHON=python{advice}"):
        pip_options(version, system, "x86_64")
