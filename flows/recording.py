"""What every flow has in common: a record in the store, and a summary in Prefect's UI."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from prefect import Flow, flow, runtime
from prefect.artifacts import create_table_artifact

from kpipe.flows.summaries import Summary
from kpipe.storage.runs import recorded_run
from kpipe.storage.store import Store

P = ParamSpec("P")


def recorded_flow(function: Callable[P, Summary]) -> Flow[P, Summary]:
    name = function.__name__.replace("_", "-")

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> Summary:
        parameters = inspect.signature(function).bind(*args, **kwargs)
        parameters.apply_defaults()
        with recorded_run(Store.open(), runtime.flow_run.id, name, parameters.arguments):
            summary = function(*args, **kwargs)
        for table in summary.tables:
            create_table_artifact(table, key=name, description=summary.headline)
        return summary

    return flow(name=name, persist_result=False)(run)
