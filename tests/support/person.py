from datetime import timedelta
from itertools import count

from memory_tiered import clock
from memory_tiered.editing import adding
from memory_tiered.prose.summary import summarise
from memory_tiered.records import sessions
from memory_tiered.records.sealing import project_named
from memory_tiered.report import Report
from memory_tiered.review import questions
from memory_tiered.transcript import Message, Recall, Session
from pipelines.review.stage import review


class Person:
    """Someone who saves entries, talks to agents, and reads the review."""

    def __init__(self, store):
        self.store = store
        self.numbers = count()

    def saves(self, text, days_ago=20, **options):
        since = clock.local_day(self.time(days_ago))
        return adding.add_text(self.store, text, since=since, **options).entry

    def says(self, text, days_ago=1, project=None, recalled=(), **options):
        name, time = f"s{next(self.numbers)}", self.time(days_ago)
        recalls = [Recall(name, time, None, [entry.id for entry in recalled])]
        session = Session("claude", name, [Message(name, "user", text, time)], recalls=recalls, **options)
        return sessions.save(self.store, session, lambda: project and project_named(self.store, project), summarise)[0]

    def time(self, days_ago):
        return clock.to_time(self.store.clock() - timedelta(days=days_ago))

    def night(self):
        self.report = Report("review")
        review(self.store, self.report)
        return questions.waiting(self.store)

    def is_asked(self):
        return [(question.kind, *(entry.id for entry in question.entries)) for question in self.night()]
