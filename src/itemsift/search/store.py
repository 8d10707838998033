"""The trie as it grows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from itemsift.arrays import Int64s, Ints, Rank
from itemsift.counting.candidates import Counted
from itemsift.kernels.simd import SCAN_WIDTH
from itemsift.search.trie import Trie, append_children

NODE_BYTES = 12
_MOST_NODES = 2**31 - 2 * SCAN_WIDTH
_LARGE = 1 << 21  # nodes


class TrieStore:
    """Nodes of size s are `level(s)`. The roots stand in the order in which they are visited."""

    def __init__(self, counts: Ints, branches: Ints) -> None:
        n_items = len(counts)
        items = np.concatenate([branches, np.arange(len(branches), n_items)]).astype(Rank)
        roots = np.empty(n_items, np.int32)
        roots[items] = np.arange(n_items)
        firsts = np.array([n_items], np.int32)
        self.trie = Trie(items, counts[items].astype(np.uint32), firsts, roots, len(branches))
        self.n_nodes = n_items
        self._level_starts = [0, n_items]
        self._expanded = 0  # the nodes below this have their children
        self._reserve(n_items + (1 << 16))

    @property
    def size(self) -> int:
        """The size of the deepest finished level."""
        return len(self._level_starts) - 1

    @property
    def nbytes(self) -> int:
        return NODE_BYTES * self.n_nodes

    def level(self, size: int) -> range:
        return range(self._level_starts[size - 1], self._level_starts[size])

    def append(
        self, stop_node: int, parent_nodes: Int64s, children: Counted, most_bytes: Callable[[], int]
    ) -> None:
        """Store all the children of the nodes from the last call's `stop_node` to this one's."""
        needed = self.n_nodes + len(children.items)
        if needed > _MOST_NODES:
            raise MemoryError
        if needed + SCAN_WIDTH > len(self.trie.items):
            # Untouched pages cost nothing, so a large trie takes all its room in one last move.
            ample = 8 * needed if needed < _LARGE else most_bytes() // NODE_BYTES
            self._reserve(min(max(needed, ample), _MOST_NODES))
        append_children(self.trie, self._expanded, stop_node, parent_nodes, children)
        self.n_nodes, self._expanded = needed, stop_node

    def finish_level(self) -> None:
        stop = self._level_starts[-1]
        self.trie.firsts[self._expanded + 1 : stop + 1] = self.n_nodes
        self._expanded = stop
        self._level_starts.append(self.n_nodes)

    def trim(self) -> None:
        """Once the search is over, give back the room that the finished levels do not use."""
        self.n_nodes = self._level_starts[-1]
        if len(self.trie.items) > _LARGE:
            for array in self.trie.items, self.trie.counts, self.trie.firsts:
                array.resize(self.n_nodes + SCAN_WIDTH, refcheck=False)  # with no copy

    def _reserve(self, n_nodes: int) -> None:
        """Move to larger arrays. Threads that still hold the old ones read only finished levels."""

        def moved(old: Any, used: int) -> Any:
            new = np.empty(n_nodes + SCAN_WIDTH, old.dtype)
            new[:used] = old[:used]
            return new

        self.trie = self.trie._replace(
            items=moved(self.trie.items, self.n_nodes),
            counts=moved(self.trie.counts, self.n_nodes),
            firsts=moved(self.trie.firsts, self._expanded + 1),
        )
