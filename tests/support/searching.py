from memory_query import render
from memory_query.search import search
from memory_tiered.records import sealing, versions
from memory_tiered.records.entries import Content
from memory_tiered.transcript import Message, Session, Summary
from tests.support.stores import save_session


class Searcher:
    """A real store, with short ways to fill it and to search it."""

    def __init__(self, store):
        self.store = store
        self.conn = store.conn

    def add(self, text, tier="L2", project=None, agent=None, **fields):
        fields = {"kind": "principle" if tier == "L3" else "fact", "origin": "said", "date": "2026-03-02"} | fields
        content = Content(text=text, project=self.project(project), **fields)
        return versions.create(self.store, tier, content, "person", agent=agent).id

    def add_all(self, texts):
        with self.store.write():
            return [self.add(text) for text in texts]

    def fill(self, count=40):
        """Entries about something else, so that a word can be rare."""
        self.add_all(f"The weekly report {number} is filed with the office" for number in range(count))

    def talk(self, name, *texts, day="2026-03-02", project=None, agent="hermes"):
        """The person and the agent take turns."""
        messages = [
            Message(f"{name}.{n}", "assistant" if n % 2 else "user", text, f"{day}T10:00:00Z")
            for n, text in enumerate(texts)
        ]
        return save_session(self.store, Session(agent, name, messages), project, Summary("A talk", "A talk."))

    def project(self, name):
        return name and sealing.project_named(self.store, str(name))

    def hits(self, text, **options):
        return search(self.conn, text, **options)

    def ids(self, text, **options):
        return [hit.id for hit in self.hits(text, **options)]

    def lines(self, text, **options):
        return render.hit_lines(self.hits(text, **options))
