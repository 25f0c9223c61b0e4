"""A scripted model that speaks the protocols of Anthropic, OpenAI (responses and chat) and Gemini."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Shell:
    """Have the agent run a shell command."""

    command: str


@dataclass
class Write:
    """Have the agent make a file with its own editing tool."""

    path: str
    text: str = "new"


@dataclass
class Mcp:
    """Have the agent call a tool of an MCP server."""

    server: str
    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Seen:
    """One request for a completion."""

    path: str
    body: dict
    authorization: str = ""
    tokens: int = 100  # the size that the reply reports for it

    @property
    def text(self):
        """Every string in the request: instructions, messages, tool descriptions and tool results."""
        return "\n".join(strings(self.body))

    @property
    def tools(self):
        extra = [item for item in self.body.get("input", []) if item.get("type") == "additional_tools"]
        return tool_names([*self.body.get("tools", []), *extra])


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def tool_names(tools):
    names = []
    for tool in tools:
        group = tool.get("tools", tool.get("functionDeclarations"))
        if group is not None:
            names += tool_names(group)
        elif tool:
            names.append(tool.get("function", tool).get("name") or tool["type"])
    return names


class MockModel(ThreadingHTTPServer):
    """Takes the next action of `script` whenever tools are on offer, and otherwise says `answer`.

    An action may be a function that makes one from the request.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.answer = "Done."
        self.refusal = None  # or (status, message), which every request then gets
        self.authorization = None  # or the header that every request must have
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def text(self):
        """Everything that the model has been shown."""
        return "\n".join(seen.text for seen in self.requests)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(404, "application/json", "{}")

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, model = self.path.partition("?")[0], self.server
        protocol = next((speak for ending, speak in PROTOCOLS.items() if path.endswith(ending)), None)
        if not protocol:
            return self.do_GET()
        seen = Seen(path, json.loads(data), self.headers.get("Authorization", ""))
        model.requests.append(seen)
        if model.refusal or model.authorization not in (None, seen.authorization):
            status, message = model.refusal or (401, "Unauthorized")
            return self.send(status, "application/json", json.dumps({"error": {"code": status, "message": message}}))
        action = model.script.pop(0) if model.script and seen.tools else None
        action = action(seen) if callable(action) else action
        if isinstance(action, Mcp) and "execute" in seen.tools and f'tools["{action.server}"]' not in seen.text:
            model.script.insert(0, action)  # OpenCode 2 starts a turn without waiting for its servers
            action = Shell("sleep 0.5") if len(model.requests) < 60 else None
        reply = protocol(seen, action, model.answer)
        if isinstance(reply, dict):
            return self.send(200, "application/json", json.dumps(reply))
        return self.send(200, "text/event-stream", "".join(map(server_sent, reply)))

    def send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def anthropic(seen, action, answer):
    call = None
    if isinstance(action, Shell):
        call = "Bash", json.dumps({"command": action.command})
    elif isinstance(action, Write):
        call = "Write", json.dumps({"file_path": action.path, "content": action.text})
    elif isinstance(action, Mcp):
        call = f"mcp__{action.server}__{action.tool}", json.dumps(action.arguments)
    elif "StructuredOutput" in seen.tools and answer.startswith("{") and "provided successfully" not in seen.text:
        call = "StructuredOutput", answer
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}
    if call:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": call[1]}
    usage = {"input_tokens": seen.tokens, "output_tokens": 10}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": seen.body["model"]}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def responses(seen, action, answer):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}
    if action:
        if isinstance(action, Shell):
            name, arguments = "exec_command", {"cmd": action.command}
        elif isinstance(action, Write):
            name = "apply_patch"
            arguments = f"*** Begin Patch\n*** Add File: {action.path}\n+{action.text}\n*** End Patch"
        else:
            name, arguments = f"mcp__{action.server.replace('-', '_')}__{action.tool}", action.arguments
        script = f"text(await tools.{name}({json.dumps(arguments)}))"
        item = {"type": "custom_tool_call", "name": "exec", "call_id": new_id("call"), "input": script}
    response = {"id": new_id("resp")}
    usage = {"input_tokens": seen.tokens, "output_tokens": 10, "total_tokens": seen.tokens + 10}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def offered_call(seen, action):
    """The name and arguments of a call, for agents that list their tools under names of their own making."""
    if isinstance(action, Shell):
        name = next((name for name in seen.tools if name in ("terminal", "bash", "shell")), "run_shell_command")
        return name, {"command": action.command} | ({"description": "Run it"} if name == "bash" else {})
    if isinstance(action, Write) and "create" in seen.tools:
        return "create", {"path": action.path, "file_text": action.text}
    if isinstance(action, Write):
        # Each agent is known by its shell tool.
        keys = {"terminal": "path", "shell": "path", "bash": "filePath", "run_shell_command": "file_path"}
        key = next(keys[name] for name in seen.tools if name in keys)
        return "write" if "write" in seen.tools else "write_file", {key: action.path, "content": action.text}
    if "execute" in seen.tools:
        call = f'tools["{action.server}"].{action.tool}({json.dumps(action.arguments)})'
        return "execute", {"code": f"return await {call}"}
    endings = tuple(f"{action.server}{joint}{action.tool}".replace("-", "_") for joint in ("_", "__"))
    found = (name for name in seen.tools if name.replace("-", "_").endswith(endings))
    return next(found, action.tool), action.arguments


def chat(seen, action, answer):
    message, reason = {"role": "assistant", "content": answer}, "stop"
    if action:
        name, arguments = offered_call(seen, action)
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        message, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    head = {"id": new_id("chat"), "created": 0, "model": seen.body.get("model")}
    usage = {"prompt_tokens": seen.tokens, "completion_tokens": 10, "total_tokens": seen.tokens + 10}
    if not seen.body.get("stream"):
        return {
            **head,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": usage,
        }
    return [
        {**head, "choices": [{"index": 0, "delta": message}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        "[DONE]",
    ]


def gemini(seen, action, answer):
    part = {"text": answer}
    if action:
        name, arguments = offered_call(seen, action)
        part = {"functionCall": {"name": name, "args": arguments}}
    reply = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": seen.tokens,
            "candidatesTokenCount": 10,
            "totalTokenCount": seen.tokens + 10,
        },
    }
    return [reply] if "stream" in seen.path else reply


PROTOCOLS = {
    "/messages": anthropic,
    "/responses": responses,
    "/chat/completions": chat,
    ":streamGenerateContent": gemini,
    ":generateContent": gemini,
}
