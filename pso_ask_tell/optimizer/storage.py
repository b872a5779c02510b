"""The file around saved state: JSON with a format version and a checksum, written atomically."""

import hashlib
import json
import os
import shutil
import uuid
from os import PathLike
from pathlib import Path
from typing import Any

VERSION = 1
MAX_BYTES = 2**30


def write(path: str | PathLike[str], state: Any, kind: str = "optimizer") -> None:
    body = _canonical(state)
    header = {"format": f"pso_ask_tell {kind}", "version": VERSION, "sha256": _digest(body)}
    text = f'{json.dumps(header)[:-1]}, "state": {body}}}\n'
    if len(text) > MAX_BYTES:
        raise ValueError(
            f"The {kind} needs over {MAX_BYTES:,} bytes, the limit. Pickle it instead."
        )
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: create the folder {target.parent} first.")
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


def read(path: str | PathLike[str], kind: str = "optimizer") -> Any:
    if (size := Path(path).stat().st_size) > MAX_BYTES:
        raise ValueError(f"{path} is no saved {kind}: it has {size:,} bytes, over {MAX_BYTES:,}.")
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is cut short, damaged or not JSON ({error}). Load an earlier copy."
        ) from None
    if not isinstance(document, dict) or document.get("format") != f"pso_ask_tell {kind}":
        raise ValueError(f"{path} is no {kind} saved by pso_ask_tell. Check the path.")
    if document.get("version") != VERSION:
        raise ValueError(
            f"{path} has format version {document.get('version')!r}, and this release reads "
            f"version {VERSION}. Upgrade pso_ask_tell."
        )
    state = document.get("state")
    if document.get("sha256") != _digest(_canonical(state)):
        raise ValueError(f"{path} was edited or damaged: its checksum fails. Load an earlier copy.")
    return state


def _canonical(state: Any) -> str:
    return json.dumps(state, separators=(",", ":"), sort_keys=True)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
