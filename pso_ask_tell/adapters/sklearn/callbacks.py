"""Reports a search's progress to scikit-learn's callbacks, which exist from version 1.9."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass
class Task:
    context: Any = None
    asks_to_stop: bool = False


@contextmanager
def subtask(parent: Any, search: object, name: str, **options: Any) -> Iterator[Task]:
    if parent is None:
        yield Task()
        return
    task = Task(parent.subcontext(task_name=name, **options))
    task.context.call_on_fit_task_begin(estimator=search)
    yield task
    task.asks_to_stop = task.context.call_on_fit_task_end(estimator=search)
