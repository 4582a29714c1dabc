"""What a new user meets first: the bare import, the declared packages and the Makefile's environment."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distribution, packages_distributions
from itertools import chain
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def names(requirements):
    return {re.match(r"[\w.-]+", one)[0].lower().replace("_", "-") for one in requirements}


def test_every_documented_name_is_reached_from_a_bare_import():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    documented = sorted(set(re.findall(r"`(hiernum(?:\.\w+)+)", manual)) - {"hiernum.modeling"})
    assert len(documented) > 8
    program = [
        "import sys, hiernum",
        "assert 'numpy' not in sys.modules",
        "assert not any(hasattr(hiernum, name) for name in ['absent', 'a.b', '__main__'])",
        "hiernum.fusion.borda",
        *documented,
    ]
    subprocess.run([sys.executable, "-c", "\n".join(program)], check=True)


def undeclared(nodes, requirements):
    """The outside modules that these syntax nodes import, and that no requirement provides."""
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    outside = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"hiernum"}
    providers, declared = packages_distributions(), names(requirements)
    return {module for module in outside if not names(providers.get(module, ())) & declared}


def test_every_imported_package_is_installed_by_default_or_by_a_users_extra():
    nodes = [node for file in ROOT.glob("hiernum/**/*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    extras = [own for extra, own in PROJECT["optional-dependencies"].items() if extra not in ("dev", "bench")]
    # rdflib is imported only for a graph that the user made with it.
    assert undeclared(nodes, chain(PROJECT["dependencies"], *extras)) <= {"rdflib"}


def test_what_the_documented_translators_tokenizer_imports_is_installed_by_default():
    source = distribution("transformers").locate_file("transformers/models/marian/tokenization_marian.py")
    statements = ast.parse(source.read_bytes()).body
    assert "sentencepiece" in undeclared(statements, [])
    assert not undeclared(statements, PROJECT["dependencies"])


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
class TestMakefile:
    @pytest.fixture
    def make(self, tmp_path):
        """Run make in a folder whose `.venv` is fully installed, with this program as its Python."""
        for name in "Makefile", "pyproject.toml", "constraints.txt":
            shutil.copy(ROOT / name, tmp_path)
        (tmp_path / ".venv/bin").mkdir(parents=True)
        (tmp_path / ".venv/.installed").touch()

        def run(python, *arguments):
            (tmp_path / ".venv/bin/python").symlink_to(python)
            return subprocess.run(["make", *arguments], cwd=tmp_path, capture_output=True, text=True)

        return run

    @pytest.fixture
    def old_python(self, tmp_path):
        program = "import sys; sys.version_info = (3, 9, 0); exec(sys.argv[2])"
        (path := tmp_path / "python3.9").write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -c "{program}" "$@"\n'
        )
        path.chmod(0o755)
        return path

    def test_a_good_environment_is_kept(self, make):
        commands = make(sys.executable, "--dry-run", "demo").stdout
        assert "hiernum train" in commands and "-m venv" not in commands and "pip" not in commands

    def test_an_environment_of_an_old_python_is_made_anew(self, make, old_python):
        commands = make(old_python, "--dry-run", "demo").stdout
        assert commands.index("-m venv --clear") < commands.index("pip install")

    def test_an_old_python_is_refused_before_anything_changes(self, make, old_python, tmp_path):
        done = make(old_python, "demo", f"PYTHON={old_python}")
        assert done.returncode and f"Python {PROJECT['requires-python'][2:]} or later" in done.stderr
        assert (tmp_path / ".venv/.installed").exists()
