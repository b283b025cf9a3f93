import shutil

import pytest

import lmsearch as ls


@pytest.fixture
def folder(tmp_path, monkeypatch, samples):
    """The current folder, which has the model `lm`."""
    shutil.copy(samples / "tiny.arpa", tmp_path / "lm")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def configured(folder, write):
    """Saves a configuration and the files that it names, and loads it."""

    def configured(text, **files):
        for name, content in files.items():
            write(content, name)
        return ls.Configuration.load(write(text, "config"))

    return configured


@pytest.fixture(scope="session")
def scores():
    """The best score of each translation of a line."""

    def scores(config, line):
        found = config.translate(line, ls.Exhaustive()).kbest(10_000, unique=True)
        return {derivation.text: derivation.score for derivation in found}

    return scores
