"""Prints each requirement in pyproject.toml that has a lowest version, pinned to that version."""

import sys
from itertools import chain
from pathlib import Path

import tomli
from packaging.requirements import Requirement
from packaging.version import Version


def pinned(requirement: Requirement) -> str | None:
    floors = [Version(limit.version) for limit in requirement.specifier if limit.operator == ">="]
    extras = f"[{','.join(requirement.extras)}]" if requirement.extras else ""
    for floor in floors:  # The star admits a distributor's build, such as 2.4.1.post100.
        return f"{requirement.name}{extras}=={floor.major}.{floor.minor}.{floor.micro}.*"
    return None


settings = tomli.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
project, running = settings["project"], ">={}.{}".format(*sys.version_info)
if running != project["requires-python"]:
    sys.exit(f"set PYTHON to the oldest Python that is {project['requires-python']}")
groups = [settings["build-system"]["requires"], project["dependencies"]]
listed = chain(*groups, *project["optional-dependencies"].values())
print(*sorted({pinned(Requirement(text)) for text in listed} - {None}), sep="\n")
