"""The real agents, each set up in a scratch HOME to talk to the mock model."""

import json
import os
import subprocess
from pathlib import Path

import tomlkit
import yaml


class Agent:
    """Making one writes its settings and puts its variables in the test's environment."""

    name: str
    settings_file: str  # under HOME

    def __init__(self, program, url, project, monkeypatch):
        self.program, self.project, self.home = program, project, Path.home()
        for variable, value in self.set_up(url).items():
            monkeypatch.setenv(variable, value)

    def run(self, prompt, *flags):
        """One headless prompt in the project. The shell tool is allowed."""
        return self.command(*self.arguments(prompt), *flags)

    def carry_on(self, prompt):
        """One more prompt in the latest session."""
        return self.run(prompt, "--continue")

    def command(self, *arguments):
        result = subprocess.run(
            [self.program, *arguments],
            cwd=self.project,
            env={**os.environ, "PWD": str(self.project)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    def configure(self, settings, file=None):
        """Merge settings into the agent's main settings file, or into another under HOME."""
        path = self.home / (file or self.settings_file)
        formats = {".toml": (tomlkit.loads, tomlkit.dumps), ".yaml": (yaml.safe_load, yaml.safe_dump)}
        load, dump = formats.get(path.suffix, (json.loads, json.dumps))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dump(merge(load(path.read_text()) if path.exists() else {}, settings)))

    def approve_hooks(self):
        """Do what the person would do when asked to trust the hooks that are configured."""


def merge(old, new):
    for key, value in new.items():
        if isinstance(value, dict) and key in old:
            merge(old[key], value)
        else:
            old[key] = value
    return old


def hook_group(event, script):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": str(script)}]}]}}


class Claude(Agent):
    name, settings_file = "claude", ".claude/settings.json"

    def set_up(self, url):
        self.configure({})
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def arguments(self, prompt):
        return ["-p", prompt, "--permission-mode", "manual", "--allowedTools", "Bash,Write"]

    def add_prompt_hook(self, script):
        self.configure(hook_group("UserPromptSubmit", script))

    def add_mcp_server(self, name, script):
        self.configure({"mcpServers": {name: {"type": "stdio", "command": str(script)}}}, ".claude.json")
        self.configure({"permissions": {"allow": [f"mcp__{name}"]}})


class Codex(Agent):
    name, settings_file = "codex", ".codex/config.toml"

    def set_up(self, url):
        provider = {
            "name": "mock",
            "base_url": f"{url}/v1",
            "env_key": "MOCK_API_KEY",
            "wire_api": "responses",
        }
        self.configure(
            {
                "model_provider": "mock",
                "check_for_update_on_startup": False,
                "analytics": {"enabled": False},
                "features": {"plugins": False, "apps": False},
                "model_providers": {"mock": provider},
            }
        )
        return {"MOCK_API_KEY": "dummy-key"}

    def arguments(self, prompt):
        return ["exec", prompt]

    def carry_on(self, prompt):
        return self.command("exec", "resume", "--last", prompt)

    def add_prompt_hook(self, script):
        self.configure(hook_group("UserPromptSubmit", script), ".codex/hooks.json")
        self.approve_hooks()

    def add_mcp_server(self, name, script):
        self.configure({"mcp_servers": {name: {"command": str(script)}}})

    def approve_hooks(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([self.program, "app-server"], cwd=self.project, **pipes) as server:

            def call(method, params):
                print(
                    json.dumps({"id": method, "method": method, "params": params}),
                    file=server.stdin,
                    flush=True,
                )
                return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)

            call("initialize", {"clientInfo": {"name": "e2e", "version": "1"}})
            hooks = call("hooks/list", {"cwds": [str(self.project)]})["result"]["data"][0]["hooks"]
        self.configure({"hooks": {"state": {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}}})


class Hermes(Agent):
    name, settings_file = "hermes", ".hermes/config.yaml"

    def set_up(self, url):
        endpoint = {"provider": "custom", "base_url": f"{url}/v1", "api_key": "dummy-key"}
        self.configure(
            {
                "model": {**endpoint, "default": "mock-model", "context_length": 200_000},
                "security": {"tirith_enabled": False, "allow_lazy_installs": False},
                "model_catalog": {"enabled": False},
                "mcp_discovery_timeout": 30,
            }
        )
        return {}

    def arguments(self, prompt):
        return ["chat", "-Q", "--accept-hooks", "-q", prompt]

    def add_prompt_hook(self, script):
        self.configure({"hooks": {"pre_llm_call": [{"command": str(script)}]}})

    def add_mcp_server(self, name, script):
        self.configure({"mcp_servers": {name: {"command": str(script)}}})


class Gemini(Agent):
    name, settings_file = "gemini", ".gemini/settings.json"

    def set_up(self, url):
        self.configure(
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-flash"},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False},
            }
        )
        self.configure({str(self.project): "TRUST_FOLDER"}, ".gemini/trustedFolders.json")
        return {"GEMINI_API_KEY": "dummy-key", "GOOGLE_GEMINI_BASE_URL": url}

    def arguments(self, prompt):
        return ["-y", "-p", prompt]

    def add_prompt_hook(self, script):
        self.configure(hook_group("BeforeAgent", script))

    def add_mcp_server(self, name, script):
        self.configure({"mcpServers": {name: {"command": str(script)}}})


class OpenCode(Agent):
    name, settings_file = "opencode", ".config/opencode/opencode.json"

    def set_up(self, url):
        options = {"baseURL": f"{url}/v1", "apiKey": "dummy-key"}
        model = {"name": "m", "limit": {"context": 200_000, "output": 8000}}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": model}}
        self.configure({"model": "mock/m", "autoupdate": False, "share": "disabled", "provider": {"mock": provider}})
        return {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",
        }

    def arguments(self, prompt):
        # It wraps an argument that holds a space in quotation marks.
        return ["run", *prompt.split(" ")]

    def add_prompt_hook(self, script):
        plugin = self.home / ".config/opencode/plugins/hook.js"
        plugin.parent.mkdir(exist_ok=True)
        plugin.write_text(
            'import { execFileSync } from "node:child_process";\n'
            "export const Hook = async () => ({\n"
            f'  "chat.message": async () => {{ execFileSync({json.dumps(str(script))}); }},\n'
            "});\n"
        )

    def add_mcp_server(self, name, script):
        self.configure({"mcp": {name: {"type": "local", "command": [str(script)]}}})


class OpenCode2(OpenCode):
    """It has the name, the settings and the database of version 1."""

    def arguments(self, prompt):
        # Otherwise it would leave a service running.
        return ["run", "--standalone", *prompt.split(" ")]

    def add_prompt_hook(self, script):
        plugin = self.home / ".config/opencode/plugins/hook.js"
        plugin.parent.mkdir(exist_ok=True)
        plugin.write_text(
            'import { execFileSync } from "node:child_process";\n'
            f"const run = () => {{ execFileSync({json.dumps(str(script))}); }};\n"
            'export default { id: "hook", setup: async ({ session }) => { await session.hook("prompt", run); } };\n'
        )


class Copilot(Agent):
    name, settings_file = "copilot", ".copilot/settings.json"

    def set_up(self, url):
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "mock-model",
            "COPILOT_OFFLINE": "true",
            # Otherwise it would unpack itself into every test's HOME.
            "COPILOT_PKG_CACHE_HOME": str(self.program.resolve().parents[3] / "cache"),
        }

    def arguments(self, prompt):
        return ["--allow-all-tools", "-p", prompt]


AGENTS = {agent.name: agent for agent in (Claude, Codex, Hermes, Gemini, OpenCode, Copilot)} | {"opencode2": OpenCode2}
