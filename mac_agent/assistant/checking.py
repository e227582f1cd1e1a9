"""Whether the assistant could answer, found out without asking the model anything."""

from mac_agent.assistant.claude_code import subscription
from mac_agent.assistant.models import chosen_model
from mac_agent.context import Context


def check(context: Context) -> str:
    """The model in words, or a `MacError` that says what is missing."""
    model = chosen_model(context.settings)
    if model.program:
        return f"Claude Code at {model.program}, signed in to {subscription(model, context)}"
    return f"{model.name}, at {model.url}"
