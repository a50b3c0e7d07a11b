"""What every command gets: shared groups of flags, progress messages and plain errors."""

import os
import sys
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

from typer.core import TyperGroup

from treewise.common.messages import plain_errors, show_progress


class Commands(TyperGroup):
    """Of a flag that is given twice, Click would keep the last in silence."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            own = command.context_class(command, ctx, name, **command.context_settings)
            *_, flags = command.make_parser(own).parse_args(list(rest))
            for flag in flags:
                if flags.count(flag) > 1 and not flag.multiple:
                    own.fail(f"{flag.opts[0]} is given more than once. Give it once.")
        return name, command, rest


def wired(function: Callable[..., None]) -> Callable[..., None]:
    """The function as Typer should see it: a dataclass parameter becomes its fields' flags."""
    own = signature(function).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    members = {name: signature(group).parameters for name, group in groups.items()}
    flat = [
        member.replace(kind=Parameter.KEYWORD_ONLY)
        for parameter in own
        for member in members.get(parameter.name, {"": parameter}).values()
    ]

    @wraps(function)
    def command(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in members[name]})
        show_progress()
        with plain_errors():
            try:
                function(**values)
                sys.stdout.flush()
            except BrokenPipeError:
                # Python flushes again as it exits, and would complain then.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                sys.exit(141)  # as a shell reports SIGPIPE, which Windows lacks

    command.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return command
