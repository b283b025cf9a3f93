"""Compiles a Cython module against the C interface, as its callers do."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import lmsearch as ls

SETUP = """
from Cython.Build import cythonize
from setuptools import Extension, setup
module = Extension({name!r}, [{name!r} + ".pyx"], include_dirs={include}, language="c++")
module.extra_compile_args = [{level!r}, "-g0"]
setup(ext_modules=cythonize([module], include_path={include}, language_level=3))
"""


def build(source: Path, folder: Path, level: str = "-O2") -> ModuleType:
    shutil.copy(source, folder)
    script = SETUP.format(name=source.stem, include=[ls.get_include()], level=level)
    command = [sys.executable, "-c", script, "-q", "build_ext", "--inplace"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    [library] = folder.glob(f"{source.stem}.*.so")
    spec = importlib.util.spec_from_file_location(source.stem, library)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
