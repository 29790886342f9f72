"""How a result was made, which its page states as the program's pages do."""

import inspect
import os
import reprlib
import sys
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Origin(NamedTuple):
    """A call as it was typed, the defaults that it took, and its notes with those of its inputs."""

    call: str
    defaults: dict[str, object]
    notes: list[str]


_current: ContextVar[Origin | None] = ContextVar("origin", default=None)
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 200
_brief.maxlist = _brief.maxtuple = _brief.maxdict = 20
_brief.maxlevel = 2


def current_origin(part: str = "") -> Origin | None:
    """That of the innermost `recorded` call, or of a `part` of its result, such as ".model"."""
    origin = _current.get()
    return origin and origin._replace(call=origin.call + part)


def recorded(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Makes each call of a function or method the `current_origin` while it runs."""
    parameters = inspect.signature(function).parameters
    is_method = next(iter(parameters)) in ("self", "cls")
    defaults = {
        name: each.default for name, each in parameters.items() if each.default is not each.empty
    }

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        texts = list(map(_typed, args))
        owner = texts.pop(0) if is_method else "dnadice"
        texts += [f"{key}={_typed(value)}" for key, value in kwargs.items() if key != "progress"]
        given = {*kwargs, *list(parameters)[: len(args)]}
        sources = filter(None, map(_origin_of, [*args, *kwargs.values()]))
        origin = Origin(
            f"{owner}.{function.__name__}({', '.join(texts)})",
            {name: value for name, value in defaults.items() if name not in given},
            list(dict.fromkeys(note for source in sources for note in source.notes)),
        )
        token = _current.set(origin)
        try:
            return function(*args, **kwargs)
        finally:
            _current.reset(token)

    return call


def assume(**values: object) -> None:
    """Says what defaults came to be. None is for one that had no effect."""
    if origin := _current.get():
        origin.defaults.update({key: values[key] for key in values if key in origin.defaults})


def note(text: str) -> None:
    """Keeps a note of the library's for the page, and warns of it at the user's line."""
    if origin := _current.get():
        origin.notes.append(text)
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, stacklevel=level)


def _origin_of(value: object) -> Origin | None:
    origin = getattr(value, "_origin", None)
    return origin if isinstance(origin, Origin) else None


def _typed(value: Any) -> str:
    if origin := _origin_of(value):
        return origin.call if len(origin.call) < 500 else origin.call[:497] + "..."
    if isinstance(value, type):
        return f"dnadice.{value.__name__}"
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if isinstance(value, np.ndarray) or hasattr(value, "itertuples"):
        return f"<{type(value).__name__} of shape {value.shape}>"
    return _brief.repr(value[:300] if isinstance(value, (bytes, bytearray)) else value)
