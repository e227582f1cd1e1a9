"""The one place where input is forgiven or refused. Every argument model of a tool, route or form is an `Input`."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from app.core.arguments.jsontext import clean, parse_json
from app.core.arguments.warnings import did_you_mean
from app.core.errors import Invalid

# n8n's agent node adds these to every tool call. Only the first two show that n8n is calling: anyone else who
# sends `action: "delete"` means something by it.
_N8N_SIGNS = frozenset({"toolCallId", "sessionId"})
N8N_ARGUMENTS = _N8N_SIGNS | {"action", "chatInput", "tool"}

_MOST_NAMED = 5


class FreeText:
    """Marks a field whose text is kept as it was sent, even when it reads "null"."""


class Words:
    """Marks a list of short names, which may be typed with commas. An empty name in it is left out."""


@dataclass(frozen=True)
class _Shape:
    expects: Literal["free text", "text", "choice", "words", "list", "object", "other"]
    nullable: bool


def _parts(annotation: Any) -> Iterator[Any]:
    """The plain types and markers inside unions and `Annotated`."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for argument in get_args(annotation):
            yield from _parts(argument)
    else:
        yield annotation


@cache
def _shapes(model: type[BaseModel]) -> dict[str, _Shape]:
    shapes = {}
    for name, field in model.model_fields.items():
        parts = [get_origin(part) or part for part in (*_parts(field.annotation), *field.metadata)]
        is_object = dict in parts or any(isinstance(part, type) and issubclass(part, BaseModel) for part in parts)
        shapes[field.alias or name] = _Shape(
            "free text" if FreeText in parts
            else "words" if Words in parts
            else "choice" if Literal in parts
            else "list" if list in parts
            else "object" if is_object
            else "text" if str in parts
            else "other",
            nullable=NoneType in parts,
        )  # fmt: skip
    return shapes


def _from_json_text(value: Any) -> Any:
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        parsed = parse_json(value)
    except Invalid:
        return value
    return clean(parsed, depth=2)


def is_blank(value: Any) -> bool:
    """What a shell or a template makes of a variable that was never set."""
    return isinstance(value, str) and value.strip().lower() in ("", "null")


def _is_gap(word: Any) -> bool:
    return word is None or is_blank(word)


def _words(value: Any) -> list[Any]:
    value = _from_json_text(value)
    return value if isinstance(value, list) else value.split(",") if isinstance(value, str) else [value]


def _is_empty(value: Any, shape: _Shape) -> bool:
    if shape.expects in ("words", "list") and value is not None:
        return all(map(_is_gap, _words(value)))
    return is_blank(value)


def _forgive(value: Any, shape: _Shape) -> Any:
    if value is None:
        return None
    if shape.expects == "free text":
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if is_blank(value):
        return None
    if shape.expects == "words":
        sent = _words(value)
        kept = [word.strip() if isinstance(word, str) else word for word in sent if not _is_gap(word)]
        # Only a list that was sent empty clears what is stored.
        return None if sent and not kept else kept
    if shape.expects == "choice" and isinstance(value, str):
        return value.strip().lower()
    if shape.expects == "object":
        return _from_json_text(value)
    if shape.expects == "list":
        value = _from_json_text(value)
        return value if isinstance(value, list) else [value]
    return value


def refuse_unknown(sent: Iterable[str], known: Collection[str], what: str = "argument") -> None:
    """An ignored name would let a call do something else than was asked: `dry_run: true` would not be dry."""
    unknown = [name for name in sent if name not in known]
    if not unknown:
        return
    named = (f"Unknown {what} {name[:60]!r}.{did_you_mean(name.lower(), known, 0.6)}" for name in unknown[:_MOST_NAMED])
    choices = f"The {what}s are: {', '.join(known)}." if known else f"This call takes no {what}s."
    raise Invalid(f"{' '.join(named)} {choices} Nothing was done.")


def empty_value(name: str) -> Invalid:
    return Invalid(f"{name} is empty, perhaps from a variable that is not set. Give it a value, or leave it out.")


class Input(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, extra="forbid")

    # The arguments that set a limit, such as a key's `projects`. Any other argument that is empty counts as left out.
    # These are refused instead, since a call that leaves them out reaches further. JSON null still leaves them out.
    never_empty: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _forgiven(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        shapes, sent = _shapes(cls), clean(sent)
        if not _N8N_SIGNS.isdisjoint(sent):
            sent = {name: value for name, value in sent.items() if name in shapes or name not in N8N_ARGUMENTS}
        refuse_unknown(sent, shapes)
        for name in cls.never_empty:
            if _is_empty(sent.get(name), shapes[name]):
                raise empty_value(name)
        forgiven = {name: _forgive(value, shapes[name]) for name, value in sent.items()}
        return {name: value for name, value in forgiven.items() if value is not None or shapes[name].nullable}

    @classmethod
    def parse(cls, sent: Any) -> Self:
        if not isinstance(sent, dict):
            raise Invalid('The arguments must be one JSON object, such as {"name": "value"}.')
        try:
            return cls.model_validate(sent)
        except ValidationError as error:
            raise Invalid(describe_problems(error.errors(include_url=False))) from None

    @classmethod
    def takes(cls, name: str) -> bool:
        return name in _shapes(cls)

    @classmethod
    def lists(cls) -> dict[str, bool]:
        """Each argument's name, and whether it is a list."""
        return {name: shape.expects in ("words", "list") for name, shape in _shapes(cls).items()}

    def changes(self, *, clearable: Sequence[str] = (), without: Sequence[str] = ()) -> dict[str, Any]:
        """The arguments that were named. An empty one counts only where it can clear a value."""
        named = ((name, getattr(self, name)) for name in self.model_fields_set if name not in without)
        return {name: value for name, value in named if value is not None or name in clearable}


def describe_problems(problems: Sequence[Mapping[str, Any]]) -> str:
    sentences = []
    for problem in problems[:_MOST_NAMED]:
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "must").rstrip(".")
        if problem["type"] == "missing":
            sentences.append(f"{name or 'A JSON body'} is required.")
        else:
            sentences.append(f"{name[:250]}: {reason}." if name else f"{reason}.")
    return " ".join(sentences)
