"""The journal's receipts."""

import logging
import sqlite3
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic

from game_mod.ingame.core.host import Observed
from game_mod.ingame.core.operation import OperationKey, Reason, Receipt, Stage, Submission
from game_mod.ingame.core.receipts import StorageError
from game_mod.ingame.core.snapshots import Snapshot
from game_mod.ingame.journal import files, rows
from game_mod.ingame.journal.boots import Boots, unused_generation
from game_mod.ingame.journal.watch import FileWatch

logger = logging.getLogger(__name__)

# This many receipts cover about ten runs of the real game.
RETENTION = 20_000
# Finding the old receipts reads the whole table, so they are deleted this many at a time.
_BATCH = 256
# A plan is told from its receipts, and decoding their states would take longer than its steps did.
_RECENT_SNAPSHOTS = 32
# A person's moves wait in memory only while the disk fails. This is more than a whole run has.
_MOST_UNSAVED_MOVES = 2048
_RAN = "state IN ('queued', 'settled', 'unknown')"
# A void receipt frees its id, but still shows that its session has acted in that boot.
_VOID = "void"
_ADMIT = (
    "INSERT INTO receipts (instance, session, operation_id, boot, seen, generation, intent, state) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, 'queued')"
)
_ADD = (
    "INSERT INTO receipts (instance, session, operation_id, boot, seen, generation, intent, state, "
    "reason, after, before) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
)
_ROW = "instance = ? AND session = ? AND operation_id = ? AND boot = ?"

# Closing a database whose files were changed could end the game, so it is kept open for ever.
_abandoned: list[sqlite3.Connection] = []


class Journal(Generic[Observed]):
    """The core's `Receipts`. A submission is written at once, and an outcome by the next `save`."""

    def __init__(
        self,
        database: sqlite3.Connection,
        codec: rows.SnapshotCodec[Observed],
        boot: str,
        *,
        start: int = 1,
        retention: int = RETENTION,
        file: Path | None = None,
        on_close: Callable[[], None] = lambda: None,
    ) -> None:
        self._database = database
        self._codec = codec
        self._retention = retention
        self._on_close = on_close
        self._lock = threading.RLock()
        self._unsaved: dict[tuple[OperationKey, int], tuple[Receipt[Observed], str]] = {}
        self._added: deque[Receipt[Observed]] = deque(maxlen=_MOST_UNSAVED_MOVES)
        self._must_trim = False
        self._recent: deque[Snapshot[Observed]] = deque(maxlen=_RECENT_SNAPSHOTS)
        self._fault: StorageError | None = None
        self._boots = Boots(database, boot, start)
        self.first_generation = self._boots.first_generation
        # Only the boot is flushed to the disk. A flush for each action would cost frames of delay.
        database.execute("PRAGMA synchronous = NORMAL")
        self._watch = file and FileWatch(file)

    @property
    def fault(self) -> StorageError | None:
        with suppress(StorageError), self._lock:
            self._require_intact_files()
        return self._fault

    def find(self, key: OperationKey, generation: int | None = None) -> Receipt[Observed] | None:
        with self._guarded(writes=False):
            boot = (
                self._last_boot_of(key) if generation is None else self._boots.owner_of(generation)
            )
            return next(self._all_in(boot, key), None)

    def find_retried(self, key: OperationKey, submission: Submission) -> Receipt[Observed] | None:
        with self._guarded(writes=False):
            # The index has the boot before the operation id, so each boot is searched in turn.
            found = (
                one for boot in reversed(self._boots.starts) for one in self._all_in(boot, key)
            )
            return next((one for one in found if submission.is_retry_of(one.submission)), None)

    def admit(self, receipt: Receipt[Observed]) -> None:
        seen = receipt.snapshot.generation if receipt.snapshot else self.first_generation
        generation, submission = (
            receipt.submission.generation,
            rows.write_submission(receipt.submission),
        )
        row = (*receipt.key, self._boots.owner_of(generation), seen, generation, submission)
        with self._guarded():
            self._save(seen, admitted=row)
            self._fault = None
        self._trim()

    def finish(self, receipt: Receipt[Observed], *, keep: bool) -> None:
        boot = self._boots.owner_of(receipt.submission.generation)
        self._unsaved[receipt.key, boot] = (receipt, receipt.stage.name.lower() if keep else _VOID)

    def add(self, receipt: Receipt[Observed]) -> None:
        self._added.append(receipt)

    def save(self, generation: int) -> None:
        if self._unsaved or self._added or self._boots.needs_more(generation):
            with suppress(StorageError), self._guarded():
                self._save(generation)
            self._trim()

    def may_have_lost(self, generation: int, boot: str | None) -> bool:
        return 0 < generation <= self._boots.lost_up_to or (
            boot is not None and boot not in self._boots.ids
        )

    def close(self) -> None:
        with self._lock:
            with suppress(StorageError), self._guarded():
                self._save(0)
                self._database.execute("PRAGMA synchronous = FULL")
                self._boots.close()
            if self._database not in _abandoned:
                self._database.close()
                self._watch = None
            self._on_close()

    @contextmanager
    def _guarded(self, *, writes: bool = True) -> Iterator[None]:
        with self._lock:
            self._require_intact_files()
            try:
                yield
            except (sqlite3.Error, zlib.error, ValueError) as error:
                remedy = "Free some space on its disk, or else restart the game."
                fault = StorageError("journal_unavailable", f"the journal failed: {error}", remedy)
                if self._fault is None:
                    logger.warning("%s", fault)
                self._fault = fault
                raise fault from error
            finally:
                if writes and self._watch:
                    self._watch.accept()

    def _require_intact_files(self) -> None:
        if self._database not in _abandoned and self._watch and self._watch.has_changed():
            _abandoned.append(self._database)
            # What is left may be an older copy, which the next start would take for complete.
            with suppress(OSError):
                files.set_aside(self._watch.file)
        if self._database in _abandoned:
            cause = "another program has deleted or changed the journal's files"
            self._fault = StorageError("journal_unavailable", cause, "Restart the game.")
            raise self._fault

    def _save(self, generation: int, admitted: tuple[object, ...] = ()) -> None:
        """Store the noted outcomes and moves, and any `admitted` row, together."""
        if self._boots.needs_more(generation):
            self._boots.reserve(generation)
        unsaved, added = self._unsaved.copy(), self._added.copy()
        if not (unsaved or added):
            self._insert(_ADMIT, admitted)
            return
        kept = (receipt for receipt, state in unsaved.values() if state != _VOID)
        snapshots = {
            snapshot.generation: snapshot
            for receipt in (*kept, *added)
            for snapshot in (receipt.before, receipt.snapshot)
            if snapshot and snapshot not in self._recent
        }
        contents = [(number, self._codec.write(one)) for number, one in snapshots.items()]
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", contents)
            for (key, boot), (receipt, state) in unsaved.items():
                # An action for the next decision has been given its state since it was stored.
                database.execute(
                    "UPDATE receipts SET generation = ?, intent = ?, state = ?, reason = ?, "
                    f"after = ?, before = ? WHERE {_ROW} AND state = 'queued'",
                    (*_columns(receipt, state), *key, boot),
                )
            for move in added:
                place = (*move.key, self.first_generation, move.submission.generation)
                self._insert(_ADD, (*place, *_columns(move, move.stage.name.lower())))
            self._insert(_ADMIT, admitted)
        self._recent.extend(snapshots.values())
        for saved in unsaved:
            del self._unsaved[saved]
        for _ in added:
            self._added.popleft()

    def _insert(self, statement: str, row: tuple[object, ...]) -> None:
        if row:
            number = self._database.execute(statement, row).lastrowid or 0
            is_due = number > self._retention and number % min(_BATCH, self._retention) == 0
            self._must_trim |= is_due

    def _trim(self) -> None:
        """What was to be stored is stored, so a failure here refuses nothing."""
        if self._must_trim:
            self._must_trim = False
            with suppress(StorageError), self._guarded():
                self._forget_oldest()

    def _all_in(self, boot: int, key: OperationKey) -> Iterator[Receipt[Observed]]:
        """Yield a boot's receipts with this key, newest first. All but the newest are refusals."""
        columns = "generation, intent, state, reason, after, before"
        query = f"SELECT {columns} FROM receipts WHERE {_ROW} AND state != '{_VOID}'"
        stored = self._database.execute(f"{query} ORDER BY number DESC", (*key, boot)).fetchall()
        if unsaved := self._unsaved.get((key, boot)):
            del stored[:1]  # That row does not have its outcome yet.
            if unsaved[1] != _VOID:
                yield unsaved[0]
        yield from (self._to_receipt(key, *row) for row in stored)

    def _last_boot_of(self, key: OperationKey) -> int:
        """Return the session's latest boot, because callers use ids again after a restart."""
        query = "SELECT max(boot) FROM receipts WHERE instance = ? AND session = ? AND boot >= ?"
        sure_since = self._boots.sure_since
        (boot,) = self._database.execute(query, (key.instance, key.session, sure_since)).fetchone()
        return int(boot or self.first_generation)

    def _to_receipt(
        self,
        key: OperationKey,
        generation: int,
        text: str,
        state: str,
        reason: str | None,
        *seen: int | None,
    ) -> Receipt[Observed]:
        submission = rows.read_submission(generation, text)
        # The ledger answers for this boot's unfinished operations, so this one was interrupted.
        if state == "queued":
            return Receipt(key, submission, Stage.UNKNOWN, Reason.INTERRUPTED, None)
        after, before = map(self._snapshot, seen)
        why = Reason(reason) if reason else None
        return Receipt(key, submission, Stage[state.upper()], why, after, before)

    def _snapshot(self, generation: int | None) -> Snapshot[Observed] | None:
        if generation is None:
            return None
        if recent := next((one for one in self._recent if one.generation == generation), None):
            return recent
        query = "SELECT content FROM snapshots WHERE generation = ?"
        (content,) = self._database.execute(query, (generation,)).fetchone() or (b"",)
        return self._codec.read(generation, content)

    def _forget_oldest(self) -> None:
        """Refusals are counted apart, so that a flood of them pushes out nothing that ran."""
        newest = "SELECT number FROM receipts WHERE {} ORDER BY number DESC LIMIT 1 OFFSET ?"
        old, old_refusals = (
            f"{kind} AND number <= ({newest.format(kind)})" for kind in (_RAN, f"NOT {_RAN}")
        )
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            # A refused request can name any generation, a future one too, so it must not count.
            query = f"SELECT max(min(generation, coalesce(before, seen))) FROM receipts WHERE {old}"
            self._boots.forget(database.execute(query, (self._retention,)).fetchone()[0] or 0)
            for rows_to_forget in (old, old_refusals):
                database.execute(f"DELETE FROM receipts WHERE {rows_to_forget}", (self._retention,))
            database.execute(
                "DELETE FROM snapshots WHERE generation NOT IN (SELECT ifnull(before, 0) "
                "FROM receipts UNION ALL SELECT ifnull(after, 0) FROM receipts)"
            )
        self._recent.clear()


def _columns(receipt: Receipt[Observed], state: str) -> tuple[object, ...]:
    submission = receipt.submission
    seen = (one and one.generation for one in (receipt.snapshot, receipt.before))
    return submission.generation, rows.write_submission(submission), state, receipt.reason, *seen


class NoJournal(Generic[Observed]):
    """Stands in for a journal that could not be opened. Reads go on, and actions are refused."""

    def __init__(self, fault: StorageError) -> None:
        self.fault = fault
        self.first_generation = unused_generation()

    def find(self, key: OperationKey, generation: int | None = None) -> Receipt[Observed] | None:
        # The error is made anew each time, since a raised exception collects its tracebacks.
        raise StorageError(self.fault.code, self.fault.cause, self.fault.remedy)

    def find_retried(self, key: OperationKey, submission: Submission) -> Receipt[Observed] | None:
        return self.find(key)

    def admit(self, receipt: Receipt[Observed]) -> None:
        self.find(receipt.key)

    def finish(self, receipt: Receipt[Observed], *, keep: bool) -> None:
        """Nothing was admitted."""

    def add(self, receipt: Receipt[Observed]) -> None:
        """There is nowhere to keep it."""

    def save(self, generation: int) -> None:
        """Nothing was admitted."""

    def may_have_lost(self, generation: int, boot: str | None) -> bool:
        return True

    def close(self) -> None:
        """Nothing is open."""


def open_journal(
    folder: Path, address: str, codec: rows.SnapshotCodec[Observed], boot: str
) -> Journal[Observed] | NoJournal[Observed]:
    try:
        claim = files.Claim(folder, address)
        try:
            start = 1 if claim.is_first and not claim.file.exists() else unused_generation()
            database = files.open_database(claim.file)
            return Journal(
                database, codec, boot, start=start, file=claim.file, on_close=claim.release
            )
        except BaseException:
            claim.release()
            raise
    except StorageError as error:
        fault = error
    except (OSError, sqlite3.Error) as error:
        remedy = "Free some space, or set state_dir to a folder that you can write, and restart."
        fault = StorageError("journal_unavailable", f"no journal in {folder}: {error}", remedy)
    logger.warning("%s Until then no action is taken.", fault)
    return NoJournal(fault)
