"""Asking the owner something before a form takes effect."""

from fastapi import Response


def as_question(page: Response) -> Response:
    """The script adds the page's `.question` to the form that was sent. Without scripts, the page itself shows."""
    page.headers["Orbit-Question"] = "true"
    return page
