"""A value that is redacted once in a transcript is redacted everywhere in it, before its naming and after."""

from dataclasses import replace

from memory_tiered.text.cleaning import clean, printable
from memory_tiered.text.redact import without
from memory_tiered.transcript import Session


def without_secrets(session: Session) -> Session:
    if not session.secrets:
        return session

    def hidden(text: str) -> str:
        return clean(without(session.secrets, printable(text)))

    return replace(
        session,
        name=hidden(session.name),
        messages=[
            replace(each, text=hidden(each.text), sequel=tuple(map(hidden, each.sequel))) for each in session.messages
        ],
        files=list(map(hidden, session.files)),
        commits=list(map(hidden, session.commits)),
        recalls=[replace(each, query=each.query and hidden(each.query)) for each in session.recalls],
    )
