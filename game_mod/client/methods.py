"""Makes a method that follows a script look as if it had been written out."""

import inspect
from collections.abc import Callable
from typing import ParamSpec, get_args

Arguments = ParamSpec("Arguments")


def present_as(call: Callable[..., object], method: Callable[..., object], owner: str) -> None:
    """Give `method` the name, docstring and signature of `call`, for `help` and for mocks.

    Type checkers need none of this, because they follow `Arguments`.
    """
    signature = inspect.signature(call)
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    result = get_args(signature.return_annotation)[-1]
    method.__name__, method.__qualname__ = call.__name__, f"{owner}.{call.__name__}"
    method.__doc__, method.__annotations__ = call.__doc__, call.__annotations__ | {"return": result}
    vars(method)["__signature__"] = signature.replace(
        parameters=[own, *signature.parameters.values()], return_annotation=result
    )
