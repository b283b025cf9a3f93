"""Builds the two examples: `python setup.py build_ext --inplace`, and then `python main.py`."""

from Cython.Build import cythonize
from setuptools import Extension, setup

import lmsearch as ls

include = [ls.get_include()]
decoder = Extension("cky", ["cky.pyx"], include_dirs=include, language="c++")
feature = Extension("brackets", ["brackets.cpp"], include_dirs=include)
setup(ext_modules=[*cythonize([decoder], include_path=include), feature])
