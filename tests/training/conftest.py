import pytest


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """For the files of a property test, which each example writes afresh."""
    return tmp_path_factory.mktemp("examples")


@pytest.fixture(scope="session")
def toy_bitext(toy):
    return [toy / f"toy.train.{suffix}" for suffix in ("fr", "en", "align")]


@pytest.fixture(scope="session")
def toy_dev(toy):
    return toy / "toy.dev.fr", toy / "toy.dev.en"
