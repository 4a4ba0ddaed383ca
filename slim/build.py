"""Builds the slim wheel: `python slim/build.py [FOLDER]`, by default into dist/.

It holds the same files as the full wheel, and asks only for the libraries that `run` and `ship` need.
"""

import sys
import tomllib
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
LIBRARIES = {"click", "msgspec", "structlog", "wrapt"}
EXTRAS = {"kafka", "rabbitmq"}


def build(folder: Path) -> Path:
    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = config["project"]
    extras = project.get("optional-dependencies", {})
    everything = [*project["dependencies"], *(line for extra in extras.values() for line in extra)]
    exporters = sorted({line for line in everything if line.startswith(("opentelemetry-", "ua-parser"))})
    project |= {
        # The same name, so that a project that requires footfall is content, and the two builds replace each other.
        "version": f"{project['version']}+slim",
        "dependencies": [line for line in project["dependencies"] if Requirement(line).name in LIBRARIES],
        "optional-dependencies": {name: extras[name] for name in sorted(EXTRAS & extras.keys())} | {"otlp": exporters},
        "scripts": {"footfall": "footfall.slim:main"},
    }
    (wheel,) = WheelBuilder(str(ROOT), config=config).build(directory=str(folder.absolute()), versions=["standard"])
    return Path(wheel)


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
