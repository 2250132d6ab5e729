import pytest

from Testing.made_training import make_cohort, use_tiny_recipe


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    use_tiny_recipe(monkeypatch)
    return make_cohort(tmp_path / "cohort")
