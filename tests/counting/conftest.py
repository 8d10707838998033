import numpy as np
import pytest

from itemsift.counting import bitmap_cache, local, support
from itemsift.kernels.bitmaps import aligned_words


@pytest.fixture(autouse=True)
def dirty_memory(monkeypatch):
    """Fresh pages are zero, which would hide a read of words that were never written."""

    def dirty_words(length):
        words = aligned_words(length)
        words[:] = np.uint64(0xB7E151628AED2A6B)
        return words

    for module in bitmap_cache, support, local:
        monkeypatch.setattr(module, "aligned_words", dirty_words)


@pytest.fixture(params=["bitmaps", "walking"])
def method(request, monkeypatch):
    """Makes the support counter prefer one way of counting, whatever it costs."""
    cost, walking = support.BatchCost, request.param == "walking"
    costs = {"bitmap_cost": float(walking), "delivery_cost": float(not walking)}
    monkeypatch.setattr(support, "BatchCost", lambda *fields: cost(*fields)._replace(**costs))
    return request.param
