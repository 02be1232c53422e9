"""Frozen, validated settings with one-line errors: for environments and for agents."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vr_envs.errors import InputError, unknown_name

Model = TypeVar("Model", bound="Settings")
Unused = tuple[bool, str, str]  # whether it holds, a circumstance, the names with no effect in it


def setting(default: Any, description: str, unit: str = "", **limits: Any) -> Any:
    """Declare a field with its help line, its unit and pydantic's limits (`ge`, `le`, ...)."""
    return Field(default, description=description, json_schema_extra={"unit": unit}, **limits)


def file_setting(description: str, unit: str = "") -> Any:
    """Declare an optional field that may name a file, which a scenario gives relative to itself."""
    return Field(None, description=description, json_schema_extra={"unit": unit, "file": True})


class Settings(BaseModel):
    """Named values that are checked once and never change."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any], kind: str = "setting") -> Self:
        """Build from `values`, or raise an InputError that names the first wrong one."""
        for name, value in values.items():
            if name not in cls.model_fields:
                raise unknown_name(kind, name, cls.model_fields)
            annotation = cls.model_fields[name].annotation
            if get_origin(annotation) is Literal and value not in get_args(annotation):
                raise unknown_name(name, value, map(str, get_args(annotation)))
            if isinstance(value, bool) and annotation in (int, float):
                raise InputError(f"{kind} {name}={value}: input should be a number")
        try:
            return cls(**values)
        except ValidationError as error:
            raise _in_one_line(error, kind) from None

    @classmethod
    def table(cls) -> list[tuple[str, Any, str, str]]:
        """The name, default, unit and description of every field."""
        rows = []
        for name, field in cls.model_fields.items():
            extra = field.json_schema_extra
            unit = str(extra["unit"]) if isinstance(extra, dict) else ""
            rows.append((name, field.default, unit, field.description or ""))
        return rows

    @classmethod
    def file_settings(cls) -> list[str]:
        extras = ((name, field.json_schema_extra) for name, field in cls.model_fields.items())
        return [name for name, extra in extras if isinstance(extra, dict) and "file" in extra]

    def _over_default(self, name: str) -> float:
        return getattr(self, name) / type(self).model_fields[name].default

    def refuse_unused(self, rules: Iterable[Unused], kind: str = "setting") -> None:
        """Raise an InputError for a value, other than its default, that would have no effect."""
        for holds, circumstance, names in rules:
            for name in names.split() if holds else ():
                if getattr(self, name) != type(self).model_fields[name].default:
                    raise InputError(f"{kind} {name} has no effect {circumstance}")


def with_defaults(**defaults: Any) -> Callable[[type[Model]], type[Model]]:
    """Give a subclass other defaults for inherited fields, keeping their help and limits."""

    def change(model: type[Model]) -> type[Model]:
        for name, default in defaults.items():
            field = model.model_fields[name] = copy(model.model_fields[name])
            field.default = default
        return model

    return change


def _in_one_line(error: ValidationError, kind: str) -> InputError:
    first = error.errors()[0]
    cause = first.get("ctx", {}).get("error")
    reason = str(cause) if cause else first["msg"][0].lower() + first["msg"][1:]
    if not first["loc"]:
        return InputError(reason)
    value = first["input"]
    is_short = isinstance(value, str | int | float) and not reason.startswith(f"{value}")
    shown = f"={value}" if is_short else ""
    return InputError(f"{kind} {first['loc'][0]}{shown}: {reason}")
