"""Read again the stored articles that another model profiled. Stories keep their members."""

import threading
from collections.abc import Callable
from itertools import islice

from newsprism.collection.storage.contents import (
    NewProfiles,
    load_article,
    stale_rows,
    still_stored,
    stories_all_read,
)
from newsprism.collection.storage.database import Database
from newsprism.collection.storage.index import invalidate
from newsprism.collection.storage.summaries import sum_up
from newsprism.errors import Busy
from newsprism.model import Model
from newsprism.runtime.progress import log
from newsprism.runtime.records import MappedSequence
from newsprism.text.profile import profile_job

_BATCH = 256


class Reindexer:
    """Each batch is kept as it is done, so an interrupted run loses little."""

    def __init__(self, database: Database, model: Model) -> None:
        self._database, self._model, self._done, self._lock = database, model, False, threading.Lock()
        self.progress: tuple[int, int] | None = None
        """While this runs in the background, how many of how many articles have been read."""

    def update_profiles(self) -> None:
        if progress := self.progress:
            raise Busy(
                f"The model has changed, and {progress[0]:,} of {progress[1]:,} stored articles have been "
                "read again. This has to wait for the rest."
            )
        self._run()

    def in_background(self, then: Callable[[], object]) -> bool:
        """Whether there is anything to read. If so, `then` follows on the same thread."""

        def run() -> None:
            try:
                self._run()
            finally:
                self.progress = None
            then()

        if stale := self._stale():
            self.progress = 0, len(stale)
            threading.Thread(target=run, daemon=True).start()
        return bool(stale)

    def _stale(self) -> list[int]:
        with self._database.read() as connection:
            return stale_rows(connection, self._model)

    def _run(self) -> None:
        with self._lock:
            if not self._done and (stale := self._stale()):
                self._database.prepare_to_reindex()
                log.warning("The model has changed, so %s stored articles are read again", f"{len(stale):,}")
                self._replace(stale)
            self._done = True

    def _replace(self, stale: list[int]) -> None:
        with self._database.read() as reading:
            texts = MappedSequence(stale, lambda row: load_article(reading, row))
            profiled = zip(stale, profile_job(self._model).run(texts), strict=True)
            while batch := dict(islice(profiled, _BATCH)):
                with self._database.write(reindexing=True) as connection:
                    rows = still_stored(connection, list(batch))
                    NewProfiles([batch[row] for row in rows]).save(connection, rows, self._model)
                    invalidate(connection, rows)
                    for story in stories_all_read(connection, rows, self._model):
                        sum_up(connection, story, anew=True)
                self.progress = self.progress and (self.progress[0] + len(batch), len(stale))
