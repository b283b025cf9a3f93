"""Compiles each `.pyx` file in `lmsearch/_fast`. The metadata is in `pyproject.toml`."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# The level is given here because setuptools drops Python's own when CXXFLAGS is set.
# Fused multiply-adds would round differently, and so break ties differently, by processor.
COMPILER_FLAGS = [
    "-std=c++17",
    "-O2",
    "-g0",
    "-ffp-contract=off",
    "-Wno-unused-function",
    "-Wno-sign-compare",
]
DIRECTIVES = {"language_level": 3, "cdivision": True, "auto_pickle": False, "autotestdict": False}

extensions = [
    Extension(
        f"lmsearch._fast.{source.stem}",
        [source.as_posix()],
        language="c++",
        extra_compile_args=COMPILER_FLAGS,
    )
    for source in sorted(Path("lmsearch/_fast").glob("*.pyx"))
]

setup(
    ext_modules=cythonize(extensions, build_dir="build/cython", compiler_directives=DIRECTIVES),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
