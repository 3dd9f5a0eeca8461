"""Answers each JSON line on stdin, which names one call, with a JSON line on descriptor 3."""

import asyncio
import inspect
import json
import os
import sys
import traceback
from importlib.metadata import version
from typing import Any

import coreai.runtime

from .ahead_of_time import compile_for_chip
from .description import describe
from .session import Session
from .trial import write_trial_model

ANSWERS = 3


def info() -> dict[str, Any]:
    return {
        "version": version("coreai-core"),
        "uses_the_system": coreai.runtime.SpecializationOptions.is_supported(),
        "test_double": hasattr(coreai.runtime, "IS_A_TEST_DOUBLE"),
    }


async def serve() -> None:
    session = Session()
    calls: dict[str, Any] = {
        call.__name__: call
        for call in (
            info,
            describe,
            compile_for_chip,
            write_trial_model,
            session.load,
            session.set_inputs,
            session.time_loop,
            session.save_outputs,
            session.peak_memory,
            session.plan,
        )
    }
    with os.fdopen(ANSWERS, "w") as answers:
        for line in sys.stdin:
            request = json.loads(line)
            try:
                result = calls[request["call"]](**request["arguments"])
                answer = {"result": await result if inspect.isawaitable(result) else result}
            except Exception as error:
                traceback.print_exception(error)
                answer = {"failure": (str(error) or type(error).__name__)[:2000]}
            print(json.dumps(answer), file=answers, flush=True)


asyncio.run(serve())
