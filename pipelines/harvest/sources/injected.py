"""Telling the person's words from what agents, hooks and editors add to a prompt."""

import re

from memory_tiered import lazy

_TAGS = (
    # ours, and other memory tools'
    "memory-tiered memory-context claude-mem-context observed_from_primary_session "
    # Claude Code
    "system-reminder task-notification command-name command-message command-args command-contents "
    "local-command-caveat local-command-stdout local-command-stderr bash-input bash-stdout bash-stderr "
    "bash-notification user-prompt-submit-hook session-start-hook ide_opened_file ide_selection "
    "ide_diagnostics teammate-message agent-message cross-session-message scheduled-task system_instruction "
    # Codex
    "environment_context user_instructions turn_aborted user_shell_command user_action subagent_notification "
    "collaboration_mode skills_instructions recommended_plugins hook_prompt codex_delegation "
    "in-app-browser-context oai-mem-citation "
    # Gemini CLI
    "session_context hook_context loaded_context state_snapshot "
    # Cursor and Antigravity
    "system_reminder attached_files user_info git_status open_and_recently_viewed_files image_files "
    "external_links cursor_commands manually_attached_skills ADDITIONAL_METADATA USER_SETTINGS_CHANGE"
)
_OPENING = lazy.regex(rf"(<|&lt;)({_TAGS.replace(' ', '|')})(?: [^<>\n]{{0,400}}?)?(>|&gt;)")
# Agents add tags with each release. Theirs have compound names and fill a whole part of the message.
_UNKNOWN_BLOCK = lazy.regex(r"<(?!pasted)([a-z]{1,30}(?:[-_][a-z]{1,30}){1,5})[ >]")
_IMAGE = lazy.regex(r"\[Image(?: #\d{1,4}|: [^\]\n]{1,500})\] ?|<image name=[^<>\n]{1,500}>|</image>")
_ROLE_PLAY = lazy.regex(r"(?:# ?)?(?:You are |You're (?:an?|the) |Act as |Your (?:task|role|job) is |你是|Ты [—-] )")
_CAST = lazy.regex(
    r"(?:# ?)?(?:(?:You are|You're|Act as) (?:an?|the|[A-Z][\w-]*,) |Hello memory agent"
    r"|你是(?!不是)|Ты (?:[—–-] |(?=наблюдатель)))"
)
_OBSERVER = lazy.regex(
    r"observer\b(?! pattern)|note.?tak|memory (?:agent|keeper|writer|extract)|summari[sz]er|\bscribe\b"
    r"|观察(?:者(?!模式)|员)|记录员|记忆(?:助手|代理)|наблюдатель|протоколист|агент памяти",
    re.IGNORECASE,
)
_FOR_PROGRAM = lazy.regex(
    r"\b(?:answer|respond|reply|отвечай)\b[^.\n]{0,30}\b(?:XML|JSON)\b|(?:XML|JSON)[^。\n]{0,6}(?:回答|回复)",
    re.IGNORECASE,
)
_ROLE = lazy.regex(r"[^.!?。！？\n]{0,80}")
_TEMPLATE_LENGTH = 300
_PROSE = lazy.regex(r"(?:[^\W\d_]{1,30}[,.;:!?]? ){2}[^\W\d_]|[\u3040-\u9fff\uac00-\ud7af]{4}")


def without_blocks(text: str) -> str:
    """The text without injected blocks. A tag that is only mentioned, and never closed, stays."""
    if "<" not in text and "&lt;" not in text:
        return text.strip()
    kept: list[str] = []
    unclosed: set[str] = set()  # remembered, so that a flood of opening tags takes linear time
    at = 0
    for opening in _OPENING.finditer(text):
        closing = f"{opening[1]}/{opening[2]}{opening[3]}"
        if opening.start() < at or closing in unclosed:
            continue
        end = text.find(closing, opening.end())
        if end < 0:
            unclosed.add(closing)
            continue
        kept.append(text[at : opening.start()])
        at = end + len(closing)
    kept.append(text[at:])
    return "".join(kept).strip()


def own_words(text: str) -> str:
    """What the person wrote in one part of a prompt."""
    words = without_blocks(text)
    if words.startswith("<"):
        cut_block = _OPENING.match(words)
        if cut_block and words[cut_block.end() : cut_block.end() + 1] != " ":
            return ""
        unknown = _UNKNOWN_BLOCK.match(words)
        if unknown and words.endswith(f"</{unknown[1]}>"):
            return ""
    return _IMAGE.sub("", words).strip() if "mage" in words else words


def inside(text: str, tag: str) -> str | None:
    """What stands between a pair of tags."""
    _, opened, rest = text.partition(f"<{tag}>")
    body, closed, _ = rest.rpartition(f"</{tag}>")
    return body.strip() if opened and closed else None


def is_prose(arguments: str) -> bool:
    """Whether a slash command's arguments are a sentence, and not a path, a name or a number."""
    return bool(_PROSE.search(arguments))


def is_template(prompt: str) -> bool:
    """Whether a headless prompt is a program's: those cast the model in a role, then append their data."""
    return len(prompt) > _TEMPLATE_LENGTH and "\n" in prompt and bool(_ROLE_PLAY.match(prompt))


def is_observer(prompt: str) -> bool:
    """Whether a headless session opens as another tool's: the model is cast to take notes, or to answer a program.

    Editors start the person's own sessions headless too, and people also write "You are a senior engineer".
    """
    role = _CAST.match(prompt) and _ROLE.match(prompt)
    return bool(role and (_OBSERVER.search(role[0]) or _FOR_PROGRAM.search(prompt)))
