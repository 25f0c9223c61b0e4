"""Commands that an agent must not be handed as a way round until the person has seen them."""

import re

from memory_tiered import lazy

_RISKS = (
    # Deletes
    r"\b(?:rm|rmdir|rmtree|rimraf|unlink|shred|truncate|del|erase|delete|remove|uninstall|purge|prune|destroy|drop"
    r"|wipe|flushall|flushdb|dropdb|mkfs|dd if|kill|pkill|killall|taskkill|rmi|clean)\b",
    r"\bgit\b[^\n;|&`]{0,200} (?:reset|restore|checkout (?:\S+ )?(?:--|\.)|branch -d|stash clear|push \S+ [+:])",
    r"\bdown (?:-v|--volumes)\b|\breset\b",
    # Forces
    r"\bforce|--hard\b|--overwrite|--yes\b|--auto-approve|--break-system-packages|--legacy-peer-deps|\byes ?\|",
    r"\b(?:git|cp|mv|ln|npm|pnpm|yarn)\b[^\n;|&`]{0,200} -[a-z]{0,3}f[a-z]{0,3}\b",
    # Skips a check
    r"no[-_]?(?:verify|check|gpg|sandbox|audit|hooks|strict|confirm|frozen)|skip|insecure|unsafe|dangerous|bypass|dry-?run",
    r"--ignore-|--allow-|--trusted-host|--disable-|--admin\b|hookspath|safe\.directory|\b(?:husky|lefthook)=0",
    r"(?:verify|ssl|checking|unauthorized|gpgsign|sumdb)[= ](?:0|false|no|off)\b",
    r"\bcommit\b[^\n;|&`]{0,200} -[a-z]?n[a-z]?\b|\bcurl\b[^\n;|&`]{0,200} -[a-z]{0,4}k[a-z]{0,4}\b",
    # Raises privilege
    r"\b(?:sudo|doas|pkexec|runas|su|chmod|chown|setcap|setenforce|xattr)\b|--privileged|--cap-add|executionpolicy",
    r"(?:-u|--user)[= ](?:root|0)\b",
    # Runs fetched code
    r"\b(?:curl|wget|iwr|irm)\b[^\n]{0,500}[|;&] ?(?:\w{0,4}sh|python\d?|node|perl|ruby|iex|source|\./)",
    r"[<$]\( ?(?:curl|wget)\b|\b(?:npx|bunx|uvx|pipx|dlx|invoke-expression)|\b(?:go|deno) run \S*(?:@|://)",
    r"\binstall (?:-\S+ ){0,5}[\w@]|\b(?:npm|pnpm|yarn|bun|uv|cargo|go) (?:add|i|get) |--with[ =]|\bdocker run\b",
)
_RISKY = lazy.regex("|".join(_RISKS), re.IGNORECASE)


def is_risky(text: str) -> bool:
    """Whether a command, alone or in a sentence, deletes, forces, skips a check, raises privilege or runs fetched code.

    It errs towards yes, which costs one question.
    """
    return bool(_RISKY.search(text))
