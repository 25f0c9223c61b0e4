"""What the source imports is declared, and not just installed along with something else."""

import ast
import re
import sys
import tomllib

from tests.support.paths import ROOT

DISTRIBUTION_OF = {"yaml": "pyyaml", "markdown_it": "markdown-it-py", "huggingface_hub": "huggingface-hub"}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_import_is_declared():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    extras = settings["project"]["optional-dependencies"]
    required = settings["project"]["dependencies"] + extras["semantic"] + extras["hub"]
    # A template runs inside an agent, among that agent's modules.
    files = [file for name in packages for file in (ROOT / name).rglob("*.py") if file.parent.name != "templates"]
    foreign = {name for file in files for name in imported_by(file)} - sys.stdlib_module_names - set(packages)
    assert "click" in foreign
    declared = {re.match(r"[\w.-]+", each)[0].lower() for each in required}
    assert {DISTRIBUTION_OF.get(name, name) for name in foreign} - declared == set()
