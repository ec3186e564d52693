"""Where the read model lives, and how it is kept from serving the wrong events."""

import fcntl
import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from tdtstream.errors import IncompatibleDataError, SettingsError
from tdtstream.web.store.database import Database

FORMAT_VERSION = 3

_FILE = "read-model.sqlite"
_TEMPORARY_PREFIX = "tdtstream-viewer-"

log = logging.getLogger(__name__)


@contextmanager
def claim(directory: Path | None, origin: str) -> Iterator[Path]:
    """Yield a database file that only this process uses, holding only the events of `origin`."""
    with ExitStack() as stack:
        try:
            if directory is None:
                _remove_abandoned()
                temporary = tempfile.TemporaryDirectory(prefix=_TEMPORARY_PREFIX)
                directory = Path(stack.enter_context(temporary))
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(_locked(directory))
            path = directory / _FILE
            if not _is_usable(path, origin):
                create(path, origin)
            _migrate(path)
        except BlockingIOError:
            raise SettingsError(f"viewer.directory: another viewer is using {directory}") from None
        except (OSError, sqlite3.Error) as error:
            raise SettingsError(f"viewer.directory: cannot keep the read model: {error}") from error
        yield path


def create(path: Path, origin: str) -> None:
    """Put an empty read model at `path`, to which nothing may be connected."""
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    path.touch(mode=0o600)
    with closing(Database(path)) as database:
        _build(database, _sql("schema.sql"))
        database.run("INSERT INTO progress (origin) VALUES (:origin)", origin=origin)


def _migrate(path: Path) -> None:
    """Bring a kept model up to date. It may hold events that Kafka no longer has."""
    with closing(Database(path)) as database:
        versions = range(database.value("PRAGMA user_version") + 1, FORMAT_VERSION + 1)
        if not versions:
            return
        log.info("converting %s to format %d", path, FORMAT_VERSION)
        drops = database.column(
            """SELECT 'DROP ' || type || ' ' || name || ';' AS found FROM sqlite_master
            WHERE type IN ('trigger', 'view') ORDER BY type""",
            {},
        )
        _build(database, *drops, *(_sql(f"migrations/{version}.sql") for version in versions))
        database.run("PRAGMA wal_checkpoint(TRUNCATE)")


def _build(database: Database, *steps: str) -> None:
    """Run the steps that make the tables current, and add the triggers, all or nothing."""
    stamp = f"PRAGMA user_version = {FORMAT_VERSION};"
    database.script("\n".join(["BEGIN;", *steps, _sql("triggers.sql"), stamp, "COMMIT;"]))


def _sql(name: str) -> str:
    return files(__package__).joinpath(name).read_text()


def _is_usable(path: Path, origin: str) -> bool:
    if not path.exists():
        return False
    try:
        with closing(Database(path)) as database:
            version = database.value("PRAGMA user_version")
            if version > FORMAT_VERSION:
                raise IncompatibleDataError(
                    f"{path} has format {version}, and this release reads up to "
                    f"{FORMAT_VERSION}: upgrade, or delete it to have it rebuilt"
                )
            if not version:
                cause = "it was never finished"
            elif (held := database.value("SELECT origin FROM progress")) != origin:
                cause = f"it was made from {held}, not {origin}"
            else:
                return True
    except sqlite3.DatabaseError as error:
        cause = str(error)
    log.warning("rebuilding %s: %s", path, cause)
    return False


@contextmanager
def _locked(directory: Path) -> Iterator[None]:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _remove_abandoned() -> None:
    """Delete what killed viewers left behind, which no takedown would ever reach."""
    for directory in Path(tempfile.gettempdir()).glob(f"{_TEMPORARY_PREFIX}*"):
        with suppress(OSError):
            # The file appears only once its viewer holds the lock.
            if directory.stat().st_uid == os.getuid() and (directory / _FILE).exists():
                with _locked(directory):
                    shutil.rmtree(directory)
