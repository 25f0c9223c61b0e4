"""Where `sealed` and `exclude` do not say what the person may think that they say."""

from collections.abc import Iterator

from memory_app.findings import Finding
from memory_tiered.identity import unmatched
from memory_tiered.records import runs, sealing
from memory_tiered.storage.store import Store


def findings(store: Store) -> Iterator[Finding]:
    # The first problem of each stage is a finding already.
    shown = "\n".join(run.problems[0] for run in runs.latest_runs(store).values() if run.problems)
    for problem in unmatched.problems(store):
        if problem not in shown:
            yield Finding("seals", problem, unmatched.REMEDY)
    if unlisted := sealing.unlisted_seals(store):
        problem = f"Sealed, but not listed under `sealed` in config.yaml: {', '.join(unlisted)}."
        yield Finding("seals", problem, "List them. To lift one, list it, run `memory-tiered sync`, and take it out.")
