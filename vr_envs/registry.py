"""The environments by id, and their configs from keywords and scenario files."""

from __future__ import annotations

import pkgutil
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from vr_envs.errors import InputError, unknown_name

if TYPE_CHECKING:
    from vr_envs.config import NetworkConfig

ENVIRONMENTS: dict[str, str] = {}  # each id's config, as module:Class


def register(env_id: str, config: str) -> None:
    """Make an environment known here, to Gymnasium and to PettingZoo."""
    ENVIRONMENTS[env_id] = config
    views, kwargs = "vr_envs.views", {"env_id": env_id}
    gymnasium.register(
        env_id,
        entry_point=f"{views}.central:CentralEnv",
        vector_entry_point=f"{views}.vector:CentralVectorEnv",
        kwargs=kwargs,
    )
    pettingzoo.register("parallel", env_id, f"{views}.multi_agent:parallel_env", kwargs=kwargs)
    pettingzoo.register("aec", env_id, f"{views}.multi_agent:aec_env", kwargs=kwargs)


register("VRCorrelation-v0", "vr_envs.problems.correlation.config:CorrelationConfig")
register("UAVCaching-v0", "vr_envs.problems.caching.config:CachingConfig")
register("VRCorrelationMobile-v0", "vr_envs.problems.correlation.config:MobileCorrelationConfig")
register("UAVCachingDynamic-v0", "vr_envs.problems.caching.config:DynamicCachingConfig")
register("VRStreaming-v0", "vr_envs.problems.streaming.config:StreamingConfig")


def config_class(env_id: str) -> type[NetworkConfig]:
    if env_id not in ENVIRONMENTS:
        raise unknown_name("environment", env_id, ENVIRONMENTS)
    return pkgutil.resolve_name(ENVIRONMENTS[env_id])


def make_config(
    env_id: str, /, scenario: str | Path | None = None, **settings: Any
) -> NetworkConfig:
    """An environment's config: its defaults, then the scenario file, then the keywords."""
    model = config_class(env_id)
    from_file = {} if scenario is None else read_scenario(scenario, model.file_settings())
    try:
        return model.checked(from_file | settings)
    except InputError as error:
        if any(name in str(error) for name in from_file.keys() - settings.keys()):
            raise InputError(f"{scenario}: {error}") from None
        raise


def read_scenario(path: str | Path, file_settings: Collection[str] = ()) -> dict[str, Any]:
    """The settings in a TOML file. Paths in it are relative to the file."""
    from vr_envs.inputs.files import read_toml
    from vr_envs.inputs.user_code import is_reference

    if not isinstance(path, str | Path):
        raise InputError(f"scenario={path!r}: it should be the path of a TOML file")
    folder = Path(path).expanduser().parent
    settings: dict[str, Any] = {}
    for written_name, value in read_toml(path).items():
        name = written_name.lower()
        if name in settings:
            raise InputError(f"{path}: {name} is set twice")
        settings[name] = value
        if isinstance(value, str) and (".py:" in value or name in file_settings):
            beside = folder / Path(value).expanduser()
            if ".py:" in value or not is_reference(value) or beside.exists():  # not module:name
                settings[name] = str(beside)
    return settings
