"""A coding agent's permission prompts and questions, as asks."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from orbit_runner.work import Work

ALLOW, DENY = "allow", "deny"
# The limits of an ask.
_MAX_QUESTION_CHARS, _MAX_DRAFT_CHARS, _MAX_OPTIONS, _MAX_OPTION_CHARS = 4_000, 100_000, 8, 200


class Verdict(NamedTuple):
    is_allowed: bool
    # For the model, if it is not.
    reason: str = ""


class Asking:
    def __init__(self, work: Work) -> None:
        self._work = work
        # A prompt that outlasted its run comes again when the task resumes, and the owner has answered it by then.
        task = work.context["task"]
        self._earlier = {
            each["question"]: each
            for each in work.context["answers"]
            if each["status"] == "answered" and each.get("task_id") == (task and task["id"])
        }

    def permission(self, request: str, details: str) -> Verdict:
        """The owner sees all of `details`, since what they do not see they cannot allow."""
        details = "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in details)
        question, draft = f"{request[:500]}\n\n{details}".strip(), None
        if len(question) > _MAX_QUESTION_CHARS:
            if len(details) > _MAX_DRAFT_CHARS:
                return Verdict(False, "This is too long to show to the owner. Do it in smaller steps.")
            digest = hashlib.sha256(details.encode()).hexdigest()[:16]
            question, draft = f"{request[:500]}\n\nAll of it is in the draft ({digest}). An edit counts as no.", details
        answer = self._ask(question, [ALLOW, DENY], draft)
        if answer["status"] == "answered" and answer.get("option") == ALLOW and not answer.get("edited"):
            return Verdict(True)
        remarks = [answer.get("text"), answer.get("edited") and f"They would have this instead: {answer['draft']}"]
        return Verdict(False, " ".join(filter(None, ["The owner did not allow this.", *remarks])))

    def choice(self, question: str, options: Sequence[dict[str, Any]]) -> str:
        """`options` have a `label` and a `description`, in both clients."""
        described = [f"{each['label']}: {each['description']}" for each in options if each.get("description")]
        labels = [each["label"][:_MAX_OPTION_CHARS] for each in options[:_MAX_OPTIONS]]
        answer = self._ask("\n".join([question, "", *described]).strip()[:_MAX_QUESTION_CHARS], labels)
        chosen = answer.get("option") if answer["status"] == "answered" else "The owner did not answer"
        return ". ".join(filter(None, [chosen, answer.get("text")]))

    def _ask(self, question: str, options: Sequence[str], draft: str | None = None) -> dict[str, Any]:
        return self._earlier.pop(question, None) or self._work.ask(question, options, draft)
