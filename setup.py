"""Compiles each folder of `lmsearch/_fast` as one module. The metadata is in `pyproject.toml`."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# The level is given here because setuptools drops Python's own when CXXFLAGS is set.
# Fused multiply-adds would round differently, and so break ties differently, by processor.
COMPILER_FLAGS = [
    "-std=c++17",
    "-O2",
    "-g0",
    "-ffp-contract=off",
    "-fvisibility=hidden",
    "-Wno-unused-function",
    "-Wno-sign-compare",
]
if sys.platform == "darwin":  # Apple's libc++ has `std::to_chars` for floats from this release on.
    os.environ.setdefault("MACOSX_DEPLOYMENT_TARGET", "13.3")
INCLUDE = ["lmsearch/include"]  # The C interface, which we compile against as its callers do.
DIRECTIVES = {"language_level": 3, "cdivision": True, "auto_pickle": False, "autotestdict": False}


def source_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.pyx"))


def extensions() -> list[Extension]:
    """The largest first, so that no core is left with a long job at the end."""
    folders = [path.parent for path in sorted(Path("lmsearch/_fast").glob("*/__init__.pyx"))]
    return [
        Extension(
            f"lmsearch._fast.{folder.name}",
            [(folder / "__init__.pyx").as_posix()],
            language="c++",
            include_dirs=INCLUDE,
            extra_compile_args=COMPILER_FLAGS,
        )
        for folder in sorted(folders, key=source_bytes, reverse=True)
    ]


if __name__ == "__main__":  # Cython's worker processes may import this file.
    cores = os.cpu_count() or 1
    modules = cythonize(
        extensions(),
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
        include_path=[".", *INCLUDE],  # Without the root, Cython takes no folder for a package.
        nthreads=cores,
    )
    packages = [*find_packages(include=["lmsearch*"]), "lmsearch.grammars"]
    for module in modules:
        packages.append(module.name)
        # Only now, or pickles would name each class by a module that cannot be imported.
        module.name += ".__init__"
    setup(packages=packages, ext_modules=modules, options={"build_ext": {"parallel": cores}})
