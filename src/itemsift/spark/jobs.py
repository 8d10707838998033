"""Running Spark jobs so that a limit or Ctrl-C cancels them."""

import re
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait

from pyspark import InheritableThread, SparkContext

from itemsift.errors import InputError, VaryingColumnError
from itemsift.runtime.budget import active_budget

_LOOK_EVERY = 0.05  # seconds


def running(context: SparkContext) -> SparkContext:
    if context._jsc is None:
        raise InputError("The Spark session that holds this data has been stopped.")
    return context


def run_jobs[Outcome](context: SparkContext, action: Callable[[], Outcome]) -> Outcome:
    """What `action` returns. Its jobs keep the caller's group and pool."""
    running(context)
    tag, budget = f"itemsift-{uuid.uuid4()}", active_budget.get()
    outcome: Future[Outcome] = Future()

    def act() -> None:
        try:
            context.addJobTag(tag)
            context.setInterruptOnCancel(True)
            outcome.set_result(action())
        except BaseException as failure:
            outcome.set_exception(failure)

    InheritableThread(act, daemon=True).start()
    try:
        while not wait([outcome], _LOOK_EVERY).done:
            if budget:
                budget.check()
    finally:
        while not outcome.done():  # again and again, as the job may not have been submitted yet
            context.cancelJobsWithTag(tag)
            wait([outcome], _LOOK_EVERY)
    if failure := outcome.exception():
        raise failure if isinstance(failure, InputError) else _explained(failure)
    return outcome.result()


def _explained(failure: BaseException) -> BaseException:
    """An executor's error comes back as text. Those that the user can mend get a plain message."""
    text = str(failure)
    for kind in InputError, VaryingColumnError:
        if refusal := re.search(rf"itemsift\.errors\.{kind.__name__}: (.*)", text):
            return kind(refusal[1])
    if line := re.search(r"Malformed CSV record: (.*?)(?: SQLSTATE|$)", text, re.MULTILINE):
        return InputError(f"This line does not have one cell for each column: {line[1][:120]}")
    if file := re.search(r"\[FAILED_READ_FILE\S* (.*?)\s*(?:SQLSTATE|$)", text, re.MULTILINE):
        return InputError(file[1])
    if module := re.search(r"ModuleNotFoundError: No module named '(\w+)", text):
        return InputError(
            f"The executors' Python lacks {module[1]}. Install itemsift[spark] there, or point "
            "PYSPARK_PYTHON at a Python that has it."
        )
    return failure
