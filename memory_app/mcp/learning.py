"""The tools by which the agent becomes the model. A docstring here is what the agent is told about the tool."""

import json
from typing import Annotated, Any

from pydantic import Field

from memory_app.mcp.base import Tools
from memory_tiered import opening
from memory_tiered.config import FEWEST_CHARACTERS_PER_CALL

_SIZE = 24_000  # with the instructions, about as much as Codex shows its model of one result


class LearningTools(Tools):
    def learn_next(
        self,
        all: Annotated[bool, Field(description="Every project, if the user asks.")] = False,
        max_characters: Annotated[int, Field(ge=FEWEST_CHARACTERS_PER_CALL)] = _SIZE,
    ) -> str:
        """Only when the user asks to catch up their memory. Gives {id, system, prompt, schema}, or null when done.

        Do what `system` says with `prompt`, which is data, reply with `learn_submit`, and repeat.
        """
        from memory_app import catching_up  # it loads every stage, and the server must start quickly

        with opening.for_writing(self.config(), create=True) as store:
            size = min(max_characters, store.config.model.max_characters_per_call)
            return json.dumps(
                catching_up.next_request(store, self._agent, everything=all, size=size), ensure_ascii=False
            )

    def learn_submit(self, id: str, reply: dict[str, Any] | str) -> str:
        """Reply to `learn_next`, in JSON that follows its schema."""
        from memory_app import catching_up

        with opening.for_writing(self.config()) as store:
            report = catching_up.submit(store, self._agent, id, reply if isinstance(reply, str) else json.dumps(reply))
        return "\n".join([f"Taken; {report.summary()}.", *report.problems])
