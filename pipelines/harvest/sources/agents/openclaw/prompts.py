"""Who spoke in a prompt, and what they said. OpenClaw's main session holds every direct chat and heartbeat."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from memory_tiered import lazy
from pipelines.harvest.sources.injected import own_words
from pipelines.harvest.sources.values import Record, as_record, as_text, decoded, joined, key_of

_MACHINE_TEXT = (
    *("[cron:", "[OpenClaw ", "[Subagent Context]", "[Inter-session message]", "[System Message]", "[Queued "),
    *("[Chat messages since", "[Startup context", "OpenClaw runtime context", "Continue the OpenClaw runtime"),
    *("Read HEARTBEAT.md", "A new session was started via", "Pre-compaction memory flush", "GatewayRestart:"),
    *("A scheduled reminder has been", "An async command ", "A background task ", "A subagent task "),
)
_NOT_TYPED = ("<<<EXTERNAL_UNTRUSTED_CONTENT", "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>")
# Older versions wrote what they knew of a message in front of it.
_BLOCK = re.compile(r"([^\n]{1,80}(?:\(untrusted[^\n)]{0,60}\):|⟦openclaw:ctx⟧))\n```json\n(.*?)\n```\s*", re.DOTALL)
_NOTICE = lazy.regex(r"(?:System(?: \(untrusted\))?: |\[media attached|To send an image back)[^\n]*\s*")
_TIME = lazy.regex(r"\[[A-Za-z]{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\] *")
_ENVELOPE = lazy.regex(
    r"\[([A-Za-z]{2,20}) ([^\]\n]{1,200}?) (?:\+\d{1,9}[smhd] )?(?:\w{3} )?" r"\d{4}-\d\d-\d\d[ T][^\]\n]{1,40}\] *"
)
_AFTERWORD = lazy.regex(r"\n+(?:\[message_id: |\[Replying to |Untrusted context \(metadata)")
_OWN_CLIENTS = ("openclaw-control-ui", "openclaw-tui", "gateway-client", "webchat-ui", "cli")
_DELIVERY = lazy.regex(r"(\w{1,40})-final:agent:.{1,300}:(-?\d{1,20}):\d{1,20}:\d{1,9}")

Sender = tuple[str, str]  # a channel, and an id there


@dataclass(frozen=True)
class ChatPrompt:
    words: str
    sender: Sender | None  # None at a terminal, and in the direct chats of some versions
    is_owner: bool | None  # OpenClaw's own verdict, which is False for everyone until it is told who that is


def _prompt_key(message: Record) -> str:
    return key_of(message.get("timestamp"), message.get("content"))


def answered_chats(messages: Iterable[Record]) -> dict[str, Sender]:
    """By prompt, where its reply went. 2026.7 calls all whom it admits the owner, and only this tells them apart."""
    chats: dict[str, Sender] = {}
    prompt: Record = {}
    for message in messages:
        if message.get("role") == "user":
            prompt = message
        elif sent := _DELIVERY.fullmatch(
            as_text(as_record(message.get("openclawDeliveryMirror")).get("sourceMessageId"))
        ):
            chats.setdefault(_prompt_key(prompt), (sent[1], sent[2]))
    return chats


def read_prompt(message: Record, chats: dict[str, Sender], *, is_direct: bool) -> ChatPrompt | None:
    """None for what no person said, or said in a group. `is_direct` is False where the kind of chat is not known."""
    marks, cause = as_record(message.get("__openclaw")), as_record(message.get("provenance")).get("kind")
    words, facts = _unwrapped(own_words(joined(message.get("content"))))
    is_machine = cause not in (None, "external_user") or message.get("display") is False
    if is_machine or words.startswith(_MACHINE_TEXT) or any(mark in words for mark in _NOT_TYPED):
        return None
    if any(facts.get(name) for name in ("is_group_chat", "group_subject", "group_channel", "forwarded")):
        return None
    sender = _sender_in(facts)
    if marks.get("senderId"):
        if not is_direct:
            return None
        sender = as_text(as_record(marks.get("transport")).get("channel")), str(marks["senderId"])
    elif chat := chats.get(_prompt_key(message)):
        return None if chat[1].startswith("-") else ChatPrompt(words, chat, None)
    verdict = marks.get("senderIsOwner")
    return ChatPrompt(words, sender, verdict if isinstance(verdict, bool) else None)


def _unwrapped(text: str) -> tuple[str, Record]:
    facts: Record = {}
    at = 0
    while found := _BLOCK.match(text, at) or _NOTICE.match(text, at) or _TIME.match(text, at):
        at = found.end()
        if found.re is _BLOCK and found[1].startswith(("Conversation info", "Sender")):
            facts = as_record(decoded(found[2])) | facts | {"unnamed": "?"}
        elif found.re is _BLOCK and found[1].startswith("Forwarded"):
            facts["forwarded"] = True
    if envelope := _ENVELOPE.match(text, at):
        at = envelope.end()
        who = envelope[2].rpartition("id:")[2]
        facts = {"channel": envelope[1].lower(), "sender_id": who, "is_group_chat": _is_group(envelope[2])} | facts
    return _AFTERWORD.split(text[at:], 1)[0].strip(), facts


def _is_group(address: str) -> bool:
    """As Telegram, WhatsApp, and Discord or Slack write one."""
    return any(sign in address for sign in ("id:-", "@g.us", "#"))


def _sender_in(facts: Record) -> Sender | None:
    name = next((str(facts[key]) for key in ("sender_id", "id", "sender", "label", "unnamed") if facts.get(key)), "")
    return (as_text(facts.get("channel")), name) if name and name not in _OWN_CLIENTS else None
