"""The public surface of the product as plain data: for each subject, the names that it offers.

It uses only what is public, so that it can describe a released version too.
"""

import asyncio
import dataclasses
import inspect
import json
import re

import click
import mcp

import memory_tiered
from memory_app.cli import cli
from memory_app.mcp.server import build
from memory_tiered import config
from tests.support.commands import Command

REQUIRED = ", required"  # ends the subjects that may shrink but not grow


def commands(command=cli, name="memory-tiered"):
    """Arguments go by their place, since their names are not typed."""
    offered, required = [], []
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        names = [*parameter.opts, *parameter.secondary_opts]
        if parameter in arguments:
            names = [f"ARG{arguments.index(parameter) + 1}"]
        offered += names
        offered += [f"{names[0]}={choice}" for choice in getattr(parameter.type, "choices", ())]
        offered += [f"{names[0]}..."] if parameter.multiple or parameter.nargs == -1 else []
        required += names if parameter.required else []
    found = {name: offered, name + REQUIRED: required}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            found |= commands(command.get_command(context, child), f"{name} {child}")
    return found


def query_commands():
    usage = Command("memory_query")("--help").stdout
    return {"memory_query": re.findall(r"(?<=  memory_query )\w+|--\w[\w-]*", usage)}


def with_mcp_client(use):
    async def connect():
        async with mcp.Client(build()) as client:
            return await use(client)

    return asyncio.run(connect())


def mcp_tools():
    found = {}
    for tool in with_mcp_client(lambda client: client.list_tools()).tools:
        found[tool.name] = []
        for name, schema in tool.input_schema["properties"].items():
            values = [value for form in schema.get("anyOf", [schema]) for value in form.get("enum", ())]
            found[tool.name] += [name, *(f"{name}={value}" for value in values)]
        found[tool.name + REQUIRED] = tool.input_schema.get("required", [])
    return found


def config_keys():
    """Those that config.yaml really takes, of the names in the settings' classes."""
    defaults = dataclasses.asdict(config.load_config())
    defaults["sources"] = dict.fromkeys(field.name for field in dataclasses.fields(config.SourceConfig))
    choices = {
        "language": config.LANGUAGES,
        "sources.agent": config.SOURCE_AGENTS,
        "model.backend": config.BACKENDS,
        **dict.fromkeys(["embeddings.backend", "reranker.backend"], ("none", "local", "endpoint")),
    }
    found = {}
    for section, keys in defaults.items():
        if isinstance(keys, dict):
            for key in keys:
                found.setdefault(section, []).extend(_taken(section, key, choices.get(f"{section}.{key}", ())))
        else:
            found.setdefault("top level", []).extend(_taken(None, section, choices.get(section, ())))
    return found


def _taken(section, key, choices):
    """An empty value means the default, but an unknown key is refused even then."""
    server = {"base_url": "http://127.0.0.1/v1", "name": "m"}
    needed = {"model": server | {"command": "m", "main_agent": "claude"}, "embeddings": server, "reranker": server}
    needed["sources"] = {"agent": "claude", "path": "transcripts"}
    file = config.load_config().file
    file.parent.mkdir(exist_ok=True)
    for value in ("", *choices):
        others = needed.get(section, {})
        setting = others | {key: value or others.get(key, "")}
        file.write_text(json.dumps({section: setting} if section else setting))
        try:
            config.load_config()
        except memory_tiered.ConfigError:
            continue
        finally:
            file.unlink()
        yield f"{key}={value}" if value else key


def python_api():
    found = {"__all__": list(memory_tiered.__all__)}
    for name in memory_tiered.__all__:
        public = getattr(memory_tiered, name)
        if dataclasses.is_dataclass(public):
            found[name] = [field.name for field in dataclasses.fields(public)]
        elif inspect.isclass(public) and issubclass(public, Exception):
            found[name] = [f"is {base.__name__}" for base in public.__mro__[1:] if base.__name__ in found["__all__"]]
    for name, method in inspect.getmembers(memory_tiered.Memory, inspect.isfunction):
        if not name.startswith("_") or name in ("__init__", "__enter__", "__exit__"):
            found |= _parameters(f"Memory.{name}", method)
    return found


def _parameters(subject, method):
    given = list(inspect.signature(method).parameters.values())[1:]
    named = [each for each in given if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    places = [f"{each.name} at {n}" for n, each in enumerate(named, 1) if each.kind == each.POSITIONAL_OR_KEYWORD]
    return {
        subject: [*(each.name for each in named), *places],
        subject + REQUIRED: [each.name for each in named if each.default is each.empty],
    }
