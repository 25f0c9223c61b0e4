"""Installing the real agents and llama.cpp into a cache folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from tests.support.paths import ROOT

# Taken at import, before tests/conftest.py strips it: installers need the user's registries and proxies.
OUTER_ENVIRONMENT = dict(os.environ)
CACHE = Path(os.environ.get("MEMORY_TIERED_E2E_CACHE") or ROOT / ".e2e").absolute()

NPM_AGENTS = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.3"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "opencode": ("opencode-ai", "1.19.5"),
    "opencode2": ("@opencode/cli", "2.2.5"),
    "copilot": ("@github/copilot", "1.0.102"),
}
HERMES_VERSION = "0.19.0"
TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class MissingToolError(Exception):
    """An installer is absent, so the tests that need it are skipped."""


def tool(name):
    path = shutil.which(name, path=OUTER_ENVIRONMENT.get("PATH"))
    if not path:
        raise MissingToolError(f"{name} is not on PATH")
    return path


def install(name):
    """The path of an agent's program, of `llama-server`, or of the `tiny-model` file."""
    if name in NPM_AGENTS:
        package, version = NPM_AGENTS[name]
        folder = CACHE / f"{name}-{version}"
        once(
            folder,
            [tool("npm"), "install", "--no-audit", "--no-fund", "--prefix", folder, f"{package}@{version}"],
        )
        return folder / "node_modules" / ".bin" / name.rstrip("2")
    if name == "hermes":
        folder = CACHE / f"hermes-{HERMES_VERSION}"
        once(folder, *virtual_environment(folder, f"hermes-agent[mcp]=={HERMES_VERSION}"))
        return folder / "bin" / "hermes"
    if name == "llama-server":
        folder = CACHE / "llama.cpp"
        channel = ["--override-channels", "-c", "conda-forge"]
        once(folder, [tool("micromamba"), "create", "-y", "-p", folder, *channel, "llama.cpp=*=cpu*"])
        return folder / "bin" / name
    tool("micromamba")  # without the server, the model is of no use
    folder = CACHE / name
    convert = [
        folder / "bin" / "python",
        Path(__file__).with_name("to_gguf.py"),
        TINY_MODEL,
        folder / "model.gguf",
    ]
    once(folder, *virtual_environment(folder, "gguf", "huggingface-hub", "safetensors"), convert)
    return folder / "model.gguf"


def virtual_environment(folder, *packages):
    return [sys.executable, "-m", "venv", folder], [
        folder / "bin" / "python",
        "-m",
        "pip",
        "install",
        *packages,
    ]


def once(folder, *commands):
    """Fill the folder by running the commands, unless an earlier run got to the end of them."""
    CACHE.mkdir(parents=True, exist_ok=True)
    done = folder / ".installed"
    with FileLock(f"{folder}.lock"):
        if done.exists():
            return
        shutil.rmtree(folder, ignore_errors=True)
        for command in commands:
            result = subprocess.run(command, env=OUTER_ENVIRONMENT, cwd=CACHE, capture_output=True, timeout=1800)
            assert result.returncode == 0, f"{command} failed:\n{result.stderr.decode(errors='replace')[-2000:]}"
        done.touch()
