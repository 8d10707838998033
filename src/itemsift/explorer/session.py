"""The results of one question, each under its own number, and the search for the next."""

import threading
from dataclasses import dataclass, field

from itemsift.errors import InputError
from itemsift.explorer.answers import Answers
from itemsift.report.page import Json
from itemsift.runtime.budget import Budget, active_budget
from itemsift.runtime.progress import Progress

MOST_HELD = 6  # results; the one that has gone longest without a question is dropped


@dataclass
class Search:
    """Follows one search, and can end it from another thread, even before it has begun."""

    id: int  # which its result will have
    settings: Json
    progress: Json = field(default_factory=dict)
    problem: str | None = None
    stopped_by: str | None = None
    done: threading.Event = field(default_factory=threading.Event)
    _budget: Budget | None = None

    def __call__(self, progress: Progress) -> None:
        self.progress, self._budget = progress._asdict(), active_budget.get() or self._budget
        if self.stopped_by:
            self.stop(self.stopped_by)

    def stop(self, reason: str) -> None:
        self.stopped_by = self.stopped_by or reason
        if self._budget:
            self._budget.stop(self.stopped_by)

    def named(self) -> Json:
        return {"id": self.id, "settings": self.settings}


class Session:
    """Runs one search at a time. A result never changes, so a page cannot fall out of step."""

    def __init__(self, first: Answers) -> None:
        self.kind, self.tab, self.newest = first.kind, first.tab, 1
        self._held = {self.newest: first}
        self._searches: dict[int, Search] = {}
        self._lock = threading.RLock()

    def answers(self, id: int) -> Answers:
        with self._lock:
            if id not in self._held:
                problem = self._searches[id].problem if id in self._searches else None
                raise InputError(problem or "This result is no longer held. Reload the page.")
            self._held[id] = self._held.pop(id)
            return self._held[id]

    def result(self, id: int) -> Json:
        return self.answers(id).content | {"id": id}

    def opening(self) -> Json:
        """What a new page shows: the newest result, and any search that is under way."""
        with self._lock:
            id, running = self.newest, self._running()
        return self.result(id) | {"running": running and running.named()}

    def search(self, id: int, settings: Json) -> Json:
        """Search as for that result, with other settings. One that is under way is left to run."""
        with self._lock:
            if running := self._running():
                refusal = "Another search is under way. Wait for it, or cancel it."
                is_same = running.settings == settings
                return {"search": running.named(), "refusal": None if is_same else refusal}
            earlier = self._held.get(id, self._held[self.newest])
            search = Search(len(self._searches) + 2, settings)
            self._searches[search.id] = search
            threading.Thread(target=self._run, args=[search, earlier], daemon=True).start()
        return {"search": search.named()}

    def progress(self, search: int) -> Json:
        one = self._searches[search]
        return one.progress | {"done": one.done.is_set(), "stopping": bool(one.stopped_by)}

    def cancel(self, search: int) -> None:
        self._searches[search].stop("cancel")

    def close(self) -> None:
        """End any search, and wait until it has let go of its threads."""
        if running := self._running():
            running.stop("close")
            running.done.wait()

    def _running(self) -> Search | None:
        last = self._searches.get(len(self._searches) + 1)
        return last if last and not last.done.is_set() else None

    def _run(self, search: Search, earlier: Answers) -> None:
        try:
            answers = earlier.again(search.settings, search)
            if search.stopped_by == "close":
                raise InputError("The explorer was closed before the search ended.")
            self._hold(search.id, answers)
        except InputError as error:
            search.problem = earlier.in_own_words(str(error))
        except Exception:
            search.problem = "The search failed. The explorer's terminal says why."
            raise
        finally:
            search.done.set()

    def _hold(self, id: int, answers: Answers) -> None:
        with self._lock:
            self._held[id], self.newest = answers, id
            if len(self._held) > MOST_HELD:
                del self._held[next(iter(self._held))]
