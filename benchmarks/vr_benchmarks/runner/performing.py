"""Performs a job, and makes sure that it ran the code and read the files that its id says."""

import os
import pickle
import traceback
from collections.abc import Iterator
from contextlib import chdir, suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path

from vr_agents.registry import find_agent, resolve_hyperparameters
from vr_benchmarks.runner.experiments import Experiment
from vr_benchmarks.runner.fresh_imports import ONE_AT_A_TIME, FreshImports
from vr_benchmarks.runner.jobs import Job, JobResult
from vr_benchmarks.runner.making import make_run
from vr_benchmarks.runner.own_code import loaded_code_digest
from vr_benchmarks.runner.setup import Setup
from vr_benchmarks.storage.fingerprints import file_stamp, path_digest
from vr_benchmarks.storage.reads import differing
from vr_envs.errors import InputError
from vr_envs.inputs.user_code import as_function, is_reference, seed_globals
from vr_envs.registry import ENVIRONMENTS, register


def perform(job: Job) -> JobResult:
    """Make one run, on one thread. Whatever the agent raises fails this run alone."""
    experiment = job.experiment
    try:
        with ONE_AT_A_TIME, chdir(job.caller.folder):
            if loaded_code_digest() != experiment.description["code"]:
                raise InputError("this worker's copy of vr-envs differs from the command's")
            env = experiment.description["env"]
            if ENVIRONMENTS.get(env) != job.caller.environments[env]:
                register(env, job.caller.environments[env])
            untraced = {path: path_digest(path) for path in experiment.untraced}
            refuse_changed(differing(experiment.files, untraced))
            if experiment.imports is None:
                result = make_run(pickle.loads(experiment.setup), job, _no_reads)
            else:
                result = _users_code(job.caller.name, experiment.imports).run(job)
            loaded_code_digest()
    except (Exception, SystemExit):
        return JobResult(failure=traceback.format_exc())
    return result


def refuse_changed(paths: list[str]) -> None:
    if paths:
        raise InputError(f"{paths[0]} is not as it was when the sweep began")


def _no_reads() -> dict[str, str]:
    loaded_code_digest()
    return {}


class _UsersCode:
    """Imported once for a command, so that a later edit neither reaches nor spoils its runs."""

    def __init__(self) -> None:
        self._imports: FreshImports | None = None
        self._function = cache(as_function)
        self._agent = cache(find_agent)

    def run(self, job: Job) -> JobResult:
        experiment = job.experiment
        imports = self._imports or FreshImports(job.caller.import_path, experiment.packages)
        self._imports, trace = imports, imports.trace
        setup = imports.call(partial(self._open, experiment))
        refuse_changed(differing(experiment.files, trace.files()))
        # Compiled code opens files unseen, so one that a hyperparameter names counts in any case.
        named = {path: (file_stamp(path), path_digest(path)) for path in _named_files(setup)}
        trace.note_written(str(job.log_folder))  # perhaps before the training was killed

        def reads() -> dict[str, str]:
            files = trace.files()
            for path, (stamp, content) in named.items():
                with suppress(OSError):
                    if file_stamp(path) == stamp and not trace.has_written(path):
                        files.setdefault(path, content)
            refuse_changed(trace.changed() + differing(experiment.files, files))
            loaded_code_digest()
            return {k: v for k, v in files.items() if k not in experiment.files}

        result = imports.call(partial(make_run, setup, job, reads))
        files = reads()
        earlier = {k: v for k, v in result.reads.items() if not trace.has_written(k)}
        refuse_changed(differing(earlier, files))
        return result._replace(reads=earlier | files)

    def _open(self, experiment: Experiment) -> Setup:
        seed_globals(0)  # for a module that draws as it is imported
        setup = pickle.loads(experiment.setup)
        functions = {
            name: self._function(each) for name, each in setup.config if is_reference(each)
        }
        agent = (
            self._agent(setup.agent, experiment.description["env"])
            if isinstance(setup.agent, str)
            else setup.agent
        )
        return replace(setup, config=setup.config.model_copy(update=functions), agent=agent)


@lru_cache(maxsize=64)
def _users_code(caller: str, imports: str) -> _UsersCode:
    return _UsersCode()


def _named_files(setup: Setup) -> Iterator[str]:
    if setup.agent is None:
        return
    values = list(resolve_hyperparameters(setup.agent, setup.hyperparameters).values())
    for value in values:
        if isinstance(value, list | tuple | dict):
            values += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str | Path) and os.path.isfile(path := os.path.expanduser(value)):
            yield os.path.abspath(path)
