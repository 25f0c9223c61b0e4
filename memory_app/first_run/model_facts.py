"""Telling the person what a model gives, what it costs, who pays and who sees the text."""

import math
import os

from memory_app.first_run.dialogue import Dialogue
from memory_tiered import opening
from memory_tiered.config import Config, ModelConfig
from memory_tiered.report import Report
from pipelines import learning
from pipelines.agents import LAYOUTS
from pipelines.harvest.stage import harvest
from pipelines.models.accounts import Account, account_of
from pipelines.models.backends import in_use


def tell_gain_and_cost(talk: Dialogue, config: Config) -> None:
    talk.say("model_gain")
    with opening.for_writing(config, create=True, dry_run=True) as copy:
        harvest(copy, Report("harvest"))
        cost = learning.estimate(copy)
    limit = config.model.max_calls_per_night
    if cost.sessions and limit:
        tokens, nights = f"{round(cost.tokens, -3) or cost.tokens:,}", math.ceil(cost.calls / limit)
        talk.say("model_cost", sessions=cost.sessions, calls=cost.calls, tokens=tokens, limit=limit, nights=nights)
    else:
        talk.say("model_limit", limit=limit)


def tell_accounts(talk: Dialogue, model: ModelConfig) -> None:
    """Each backend that these settings use, and whose sessions it gets."""
    for each in in_use(model, os.environ):
        if model.backend != "auto":
            reads = talk.text("reads_all")
        elif each.backend == model.main_agent:
            reads = talk.text("reads_main", agents=", ".join(dict.fromkeys([each.backend, *model.main_also_reads])))
        else:
            reads = talk.text("reads_own")
        talk.say("model_in_use", account=describe(talk, account_of(each, os.environ)), reads=reads)


def describe(talk: Dialogue, account: Account) -> str:
    layout = LAYOUTS.get(account.backend)
    name = "name_mid_priced" if account.is_mid_priced else "name_given" if account.name else "name_unknown"
    return talk.text(
        "account",
        title=layout.title if layout else account.backend,
        model=talk.text(name, name=account.name),
        payer=talk.text(f"pays_{account.pays}", variable=account.key_variable, cloud=account.sent_to),
        reader=account.sent_to or talk.text("to_its_provider"),
    )
