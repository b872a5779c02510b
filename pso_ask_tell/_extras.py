"""The error for an optional dependency that is not installed."""

from importlib.util import find_spec


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise ModuleNotFoundError(
            f"This part of pso_ask_tell needs {module}. Install the extra pso_ask_tell[{extra}]: "
            f'in a checkout, pip install ".[{extra}]".',
            name=module,
        )
