import functools
import os
import pickle
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import lmsearch as ls

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
CAP = """
import resource
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + ({megabytes} << 20),) * 2)
"""

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("seeded"), derandomize=False, max_examples=3000
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The notes of verified models stay out of the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora and peers' outputs, which is not part of the repository."""
    if not DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{DATA} is missing")
    return DATA


@pytest.fixture(scope="session")
def captions_model(data, tmp_path_factory):
    """The path of the German 5-gram, with lower-order rest costs."""
    path = tmp_path_factory.mktemp("captions") / "de.lms"
    ls.estimate(data / "multi30k/lm-text.de.xz", 5, path, rest="lower")
    return path


@pytest.fixture(scope="session")
def toy():
    return ROOT / "grammars"


@pytest.fixture(scope="session")
def stored():
    return ROOT / "tests" / "stored"


@pytest.fixture(scope="session")
def samples():
    return ROOT / "tests" / "samples"


@pytest.fixture(scope="session")
def tiny_lm(samples):
    return ls.load(samples / "tiny.arpa")


@pytest.fixture(scope="session")
def toy_arpa(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.arpa"
    ls.estimate(toy / "toy.en", 3, path, smoothing="witten-bell")
    return path


@pytest.fixture(scope="session")
def toy_lm(toy_arpa):
    return ls.load(toy_arpa)


@pytest.fixture(scope="session")
def tiny_network(tmp_path_factory):
    """Makes the folder of a tiny, untrained model, whose pieces split most words."""
    transformers = pytest.importorskip("transformers")
    import tokenizers
    import torch

    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train(
        [str(ROOT / "grammars/toy.en")], 300, show_progress=False, special_tokens=["<|end|>"]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(pieces.to_str()), eos_token="<|end|>"
    )
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}

    @functools.cache
    def make(kind="gpt2", **settings):
        folder = tmp_path_factory.mktemp(kind)
        usual = {"vocab_size": 300, "bos_token_id": 0, "eos_token_id": 0, "initializer_range": 0.5}
        settings = {n: list(v) if isinstance(v, tuple) else v for n, v in settings.items()}
        config = transformers.AutoConfig.for_model(kind, **usual | sizes | settings)
        torch.manual_seed(0)
        maker = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
        getattr(transformers, maker).from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes, and returns the path."""

    def write(content, name="file"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def command():
    """Runs `lmsearch` as a user would."""

    def command(*arguments, stdin="", status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "lmsearch", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **options,
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return command


@pytest.fixture
def capped():
    """Runs code in a process that may grow by `megabytes`, and returns what it prints.

    The code sees `ls`, and a copy of each value. Mark the test with `memory_cap`.
    """
    if sys.platform != "linux":
        pytest.skip("needs a limit on address space")

    def capped(code, megabytes, **values):
        start = (
            "import pickle, sys, lmsearch as ls\nglobals().update(pickle.load(sys.stdin.buffer))"
        )
        script = start + CAP.format(megabytes=megabytes) + textwrap.dedent(code)
        done = subprocess.run(
            [sys.executable, "-c", script],
            input=pickle.dumps(values),
            capture_output=True,
            timeout=120,
        )
        assert (done.returncode, done.stderr.decode()) == (0, "")
        return done.stdout.decode().strip()

    return capped


@pytest.fixture(scope="session")
def interrupted():
    """Runs a script, presses Ctrl-C soon after its first line of output, and returns the rest."""

    def run(script):
        handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        arguments = [sys.executable, "-c", handler + script]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE) as child:
            try:
                child.stdout.readline()
                time.sleep(0.3)
                child.send_signal(signal.SIGINT)
                return child.communicate(timeout=10)[0]
            finally:
                child.kill()

    return run
