"""What every flow has in common: a server, a record in the store, and a summary in Prefect's UI."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec
from uuid import uuid4

from prefect import Flow, runtime
from prefect.artifacts import create_table_artifact
from prefect.client.schemas.objects import FlowRun, State
from prefect.context import FlowRunContext, TaskRunContext
from prefect.exceptions import ParameterTypeError
from prefect.settings import get_current_settings

from kpipe.errors import InputError, unknown
from kpipe.flows.summaries import Summary
from kpipe.storage import runs
from kpipe.storage.store import Store
from kpipe.tasks.faults import is_passing
from kpipe.tasks.reuse import WorkToDo, is_only_reusing, only_reusing
from kpipe.tasks.server import prefect_api

P = ParamSpec("P")

_serverless_runs: ContextVar[list[str]] = ContextVar("serverless_runs")  # of a flow, and those that it calls


def recorded_flow(function: Callable[P, Summary]) -> Flow[P, Summary]:
    """Make a Prefect flow of a function that calls tasks and returns a `Summary`.

    The flow has the function's name, with hyphens. Each of its runs is a row of the `runs` view,
    however it ends. It can be called as a plain function, with no server to start.
    """
    name = function.__name__.replace("_", "-")

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> Summary:
        store, parameters = Store.open(mend=True), _with_defaults(function, args, kwargs)
        with runs.recorded_run(store, runtime.flow_run.id, name, parameters, Path.cwd()):
            summary = function(*args, **kwargs)
        for table in [] if is_only_reusing() else summary.tables:
            create_table_artifact(table, key=name, description=summary.headline)
        return summary

    return _FlowWithServer(
        run, name=name, persist_result=False, on_failure=[_record_ending], on_crashed=[_record_ending]
    )


def check_parameters(flow: Flow[..., Any], parameters: dict[str, Any]) -> dict[str, Any]:
    """The parameters, converted to the types that the flow takes.

    Raises:
        InputError: For the first parameter that is unknown, missing or wrong.
    """
    known = flow.parameters.properties
    for name in parameters:
        if name not in known:
            raise unknown("parameter", name, known)
    for name in flow.parameters.required:
        if name not in parameters:
            raise InputError(f"{flow.name} needs -p {name}=…: {known[name]['description']}")
    try:
        return dict(flow.validate_parameters(parameters))
    except ParameterTypeError as error:
        _heading, first_fault, *_ = str(error).splitlines()
        raise InputError(first_fault.lstrip(" -").replace("Value error, ", "")) from error


def run_if_done(flow: Flow[..., Summary], parameters: dict[str, Any]) -> Summary | None:
    """Run a flow with no server, if it has completed before and finds all its work done.

    Args:
        flow: One from `recorded_flow`.
        parameters: From `check_parameters`.

    Returns:
        Its summary, or None if it must run as a Prefect flow. The attempt then leaves no record. That is
        also so with a server of the user's, where every run is to be seen.
    """
    if get_current_settings().api.url:
        return None
    store = Store.open(mend=True)
    if not runs.has_completed(store, flow.name, _with_defaults(flow.fn, (), parameters)):
        return None
    _serverless_runs.set([])
    try:
        with only_reusing():
            summary: Summary = flow(**parameters)
            return summary
    except (WorkToDo, Exception) as stop:
        if isinstance(stop, Exception) and not is_passing(stop):  # which Prefect would not try again either
            raise
    for run_id in _serverless_runs.get():
        runs.erase(store, run_id)
    return None


def _with_defaults(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return bound.arguments


class _FlowWithServer(Flow[P, Summary]):
    """A plain flow would start a server with no credential, on the user's own database."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if is_only_reusing():
            return self._without_server(self.validate_parameters(_with_defaults(self.fn, args, kwargs)))
        if FlowRunContext.get() or TaskRunContext.get():  # part of another run, whose server it shares
            return super().__call__(*args, **kwargs)
        with prefect_api():
            return super().__call__(*args, **kwargs)

    def _without_server(self, parameters: dict[str, Any]) -> Summary:
        """Call the function, with just what `prefect.runtime` tells it of its run."""
        flow_run = FlowRun(flow_id=uuid4())
        _serverless_runs.get().append(str(flow_run.id))
        function: Callable[..., Summary] = self.fn
        with FlowRunContext.model_construct(flow=self, flow_run=flow_run, parameters=parameters):
            return function(**parameters)

    def with_options(self, **options: Any) -> Flow[P, Summary]:
        copy = super().with_options(**options)
        copy.__class__ = type(self)  # Prefect makes the copy a plain flow
        return copy


def _record_ending(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """Record what a run could not record itself: that it never began, or that its process died."""
    store = Store.open()
    runs.mark_crashed(store)
    ending: runs.State = "crashed" if state.is_crashed() else "failed"
    error = state.message or ending
    try:
        check_parameters(flow, flow_run.parameters)
    except InputError as bad_parameter:
        ending, error = "failed", str(bad_parameter)
    runs.record_unstarted(store, str(flow_run.id), flow.name, flow_run.parameters, ending, error)
