"""What a model is told when its run starts."""

import json
from typing import Any

from orbit_runner.settings import AgentSettings

_RULES = """You are the agent {agent_id}, working unattended in the project {project}. Orbit started this run and will \
close it, so do not call orbit_heartbeat. Nobody reads along: to put a question to the owner, call orbit_ask. If it is \
still pending, end your turn, and you are started again with the answer. Your last message is filed as your result."""
_WITH_TASK = """It also finishes the task. If you cannot do the task, call orbit_task_update with status failed and \
say why. Do not claim other tasks: each gets a run of its own."""
_IN_WORKTREE = """You are in a git worktree with a branch of its own, which the owner will review. Stay on that \
branch, and neither push nor merge. What you leave uncommitted is committed for you."""
_WITHOUT_TASK = {
    "message": "Deal with your messages below. Reply with orbit_message and reply_to.",
    "answer": "An ask of yours has ended. Go on from its answer below.",
}
_TASK_PARTS = ("notes", "asks", "blockers", "children", "earlier_claims")
_CONTEXT_PARTS = {
    "active_decisions": "Decisions that bind you",
    "pending_messages": "Messages for you",
    "answers": "Answers to your asks",
    "active_knowledge": "Trusted knowledge",
    "related": "Related work, which orbit_get reads",
    "state": "The state that you kept",
    "last_run": "Your last run",
}


def prompt_for(context: dict[str, Any], agent: AgentSettings, *, resumed: bool) -> str:
    task = context["task"]
    rules = [_RULES.format_map(context), _WITH_TASK if task else "", _IN_WORKTREE if agent.worktree else ""]
    parts = [" ".join(filter(None, rules))]
    if context["instructions"]:
        parts.append(f"# Your instructions\n\n{context['instructions']}")
    if task:
        parts.append(f"# Your task, {task['id']}\n\n{task['title']}\n\n{task['details'] or ''}".rstrip())
        if resumed:
            parts.append("You have worked on this task before. Go on from the newest notes and answers below.")
        parts += [_section(f"Its {name.replace('_', ' ')}", task[name]) for name in _TASK_PARTS if task[name]]
    else:
        job = _WITHOUT_TASK.get(context["reason"]) or agent.prompt or "Do what your instructions and messages ask."
        parts.append(f"# What to do\n\n{job}")
    parts += [_section(title, context[name]) for name, title in _CONTEXT_PARTS.items() if context[name]]
    if context["omitted"].get("how_to_fetch"):
        parts.append(_section("What did not fit here", context["omitted"]))
    return "\n\n".join(parts)


def _section(title: str, value: Any) -> str:
    """As JSON, so that no note or message can pass for a heading or for another's words."""
    items = value if isinstance(value, list) else [value]
    return f"# {title}\n\n" + "\n".join(json.dumps(each, ensure_ascii=False) for each in items)
