"""Options that travel together: a command asks for a dataclass, and Typer sees its fields."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """``command`` with each dataclass among its parameters replaced by that one's fields."""

    @functools.wraps(command)
    def run(**values: Any) -> None:
        _called(command, values)

    parameters = {parameter.name: parameter for parameter in _leaves(command)}
    run.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return run


def _leaves(function: Any) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        if dataclasses.is_dataclass(parameter.annotation):
            yield from _leaves(parameter.annotation)
        else:
            yield parameter.replace(kind=parameter.KEYWORD_ONLY)


def _called(function: Any, values: dict[str, Any]) -> Any:
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        group = dataclasses.is_dataclass(parameter.annotation)
        arguments[name] = _called(parameter.annotation, values) if group else values[name]
    return function(**arguments)
