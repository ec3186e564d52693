"""A deployment's state in a folder: what `replay --state` keeps, and how much input it holds."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tdtstream.errors import DamagedDataError, TdtstreamError
from tdtstream.steps.state import claim_state, load_state, save_state

_POSITION = "input.json"


class InputPosition(Struct, frozen=True):
    """The state holds all the input before these offsets."""

    input_topic: str
    #: Empty if the broker keeps no ids.
    input_id: str
    offsets: dict[int, int]


class Backup(NamedTuple):
    state: bytes
    #: ``None`` if it is not known, as for a state that `replay` made.
    position: InputPosition | None


def load_backup(folder: Path) -> Backup:
    if (state := load_state(folder)) is None:
        raise TdtstreamError(
            f"{folder} holds no state: make one with `tdtstream state export` or `replay --state`"
        )
    file = folder / _POSITION
    try:
        return Backup(state, msgspec.json.decode(file.read_bytes(), type=InputPosition))
    except FileNotFoundError:
        return Backup(state, None)
    except (OSError, msgspec.DecodeError) as error:
        raise DamagedDataError(f"cannot read {file}: {error}") from None


def save_backup(folder: Path, backup: Backup) -> None:
    file, draft = folder / _POSITION, folder / f"{_POSITION}.new"
    with claim_state(folder):
        try:
            # A crash must not leave a position beside a state that it does not belong to.
            file.unlink(missing_ok=True)
            save_state(folder, backup.state)
            if backup.position:
                draft.write_bytes(msgspec.json.encode(backup.position))
                draft.replace(file)
        except OSError as error:
            raise TdtstreamError(f"cannot write {file}: {error.strerror}") from error
