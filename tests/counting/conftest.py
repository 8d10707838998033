import numpy as np
import pytest

from itemsift.counting import bitmaps, extender, local
from itemsift.kernels.bitmaps import aligned_words


@pytest.fixture(autouse=True)
def dirty_memory(monkeypatch):
    """Fresh pages are zero, which would hide a read of words that were never written."""

    def dirty_words(length):
        words = aligned_words(length)
        words[:] = np.uint64(0xB7E151628AED2A6B)
        return words

    for module in bitmaps, extender, local:
        monkeypatch.setattr(module, "aligned_words", dirty_words)


@pytest.fixture(params=["bitmaps", "walking"])
def method(request, monkeypatch):
    """Makes the extender prefer one way of counting, whatever it costs."""
    survey, walking = extender.Survey, request.param == "walking"
    costs = {"bitmap_cost": float(walking), "walking_cost": float(not walking)}
    monkeypatch.setattr(extender, "Survey", lambda *fields: survey(*fields)._replace(**costs))
    return request.param
