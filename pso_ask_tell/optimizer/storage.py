"""The file around saved state: JSON with a format version and a checksum, written atomically."""

import glob
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer import codec

MAX_BYTES = 2**30
_KIND = "pso_ask_tell optimizer"


def _to_version_2(state: Any) -> Any:
    """Tag the numbers that other JSON tools would change."""

    def tagged(data: Any) -> Any:
        if isinstance(data, dict):
            return {key: tagged(item) for key, item in data.items()}
        return list(map(tagged, data)) if isinstance(data, list) else codec.dump(data)

    return tagged(state) | {"max_subset": None, "prior": {"hints": [], "groups": []}}


FORMAT = Format(_to_version_2)

OldKinds = Mapping[str, Callable[[Any], Any]]
"""For other kinds of file that version 1 had, what turns their state into today's optimizer."""


class Encoded:
    """Data that seldom changes, kept as JSON text so that saving it again costs no encoding."""

    def __init__(self, data: Any) -> None:
        self.text = _encoded(data)


class Log:
    """A list that only grows, kept as text likewise."""

    def __init__(self) -> None:
        self._items: list[str] = []

    def __len__(self) -> int:
        return len(self._items)

    def extend(self, items: Iterable[Any]) -> None:
        self._items += [_encoded(item) for item in items]

    @property
    def text(self) -> str:
        return f"[{','.join(self._items)}]"


def write(path: str | PathLike[str], state: dict[str, Any]) -> None:
    body = _canonical(state)
    header = {"format": _KIND, "version": FORMAT.version, "sha256": _digest(body)}
    text = f'{json.dumps(header)[:-1]}, "state": {body}}}\n'
    if len(text) > MAX_BYTES:
        raise ValueError(
            f"The optimizer needs over {MAX_BYTES:,} bytes, the limit. Pickle it instead."
        )
    target = resolved(path)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("x", encoding="ascii") as file:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def resolved(path: str | PathLike[str]) -> Path:
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: create the folder {target.parent} first.")
    return target


def remove_drafts(target: Path) -> None:
    """Remove what writers of `target` left when they were killed. None may be at work."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.tmp"):
        draft.unlink(missing_ok=True)


def read(path: str | PathLike[str], old_kinds: OldKinds | None = None) -> Any:
    """The state in a file of any version, in today's form."""
    if (size := Path(path).stat().st_size) > MAX_BYTES:
        raise ValueError(
            f"{path} is no saved optimizer: it has {size:,} bytes, over {MAX_BYTES:,}."
        )
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is cut short, damaged or not JSON ({error}). Load an earlier copy."
        ) from None
    if not isinstance(document, dict) or document.get("format") not in (_KIND, *(old_kinds or ())):
        raise ValueError(f"{path} is no optimizer saved by pso_ask_tell. Check the path.")
    state, version = document.get("state"), document.get("version")
    FORMAT.check(version, str(path))  # a later version may have another checksum
    if not isinstance(state, dict) or document.get("sha256") != _digest(_canonical(state)):
        raise ValueError(f"{path} was edited or damaged: its checksum fails. Load an earlier copy.")
    if old_kinds and document["format"] in old_kinds:
        return old_kinds[document["format"]](state)
    return FORMAT.upgraded(state, version, str(path))


def _canonical(state: dict[str, Any]) -> str:
    members = (
        f"{_encoded(key)}:{value.text if isinstance(value, Encoded | Log) else _encoded(value)}"
        for key, value in sorted(state.items())
    )
    return f"{{{','.join(members)}}}"


def _encoded(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), sort_keys=True)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
