"""Pickles of every format open, and give the same features."""

import io
import json
import pickle
import pickletools
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import itemsift

pytest.importorskip("sklearn")
import joblib
from features.samples import ARCHIVE, SHOP, answers, samples
from sklearn.base import clone

from itemsift import features
from itemsift.features import ItemsetFeatures, migration

with zipfile.ZipFile(ARCHIVE) as archive:
    RELEASED = {name: archive.read(name) for name in archive.namelist()}
pytestmark = pytest.mark.filterwarnings("ignore:X has feature names")
EXPECTED = pickle.loads(RELEASED.pop("expected"))


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return samples(tmp_path_factory.mktemp("samples"))


def load(name):
    return (joblib if name.endswith("joblib") else pickle).load(io.BytesIO(RELEASED[name]))


def our_modules(pickled):
    texts = (text for _, text, _ in pickletools.genops(pickled) if isinstance(text, str))
    return {text for text in texts if text.startswith("itemsift")}


@pytest.mark.parametrize("name", RELEASED)
def test_what_the_release_stored_gives_the_same_features(name, today):
    kind = name.partition(".")[0]
    model, data = load(name), today[kind][1]
    assert answers(model, data) == EXPECTED[kind]
    again = pickle.dumps(model)
    assert our_modules(again) == {"itemsift.features"}
    assert answers(pickle.loads(again), data) == EXPECTED[kind]


@pytest.mark.parametrize("kind", EXPECTED)
def test_a_pickle_names_no_internal_class(kind, today):
    model, data = today[kind]
    pickled = pickle.dumps(model)
    assert our_modules(pickled) == {"itemsift.features"}
    assert answers(pickle.loads(pickled), data) == answers(model, data)


@pytest.mark.parametrize("name", ["table.2", "hierarchy.joblib", "like_file.4", "like_long.4"])
def test_the_old_names_may_mean_anything_today(name, today, monkeypatch):
    with monkeypatch.context() as patch:
        for module in list(sys.modules.values()):
            if type(module) is migration._OldModule:
                for old in *migration._FITTED, "Transactions", "Records":
                    patch.setitem(vars(module), old, int)
        states = []
        patch.setattr(ItemsetFeatures, "__setstate__", lambda _, state: states.append(state))
        load(name)
    model, kind = ItemsetFeatures(), name.partition(".")[0]
    model.__setstate__(*states)
    assert answers(model, today[kind][1]) == EXPECTED[kind]


def test_loading_leaves_other_pickles_alone():
    data = itemsift.read(SHOP)
    pickled, loading = pickle.dumps(data), ItemsetFeatures.__new__(ItemsetFeatures)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(pickle.loads, pickled).result().count(["bread"]) == 40
    del loading
    with pytest.raises((pickle.UnpicklingError, EOFError)):
        pickle.loads(RELEASED["table.0"][:-50])
    with pytest.raises((pickle.UnpicklingError, EOFError)):
        pickle.loads(RELEASED["table.2"][:-50])
    _, copy = pickle.loads(pickle.dumps([load("table.4"), data]))
    assert copy.count(["bread"]) == 40


@pytest.mark.parametrize("name", ["unfitted.4", "baskets.4", "like_baskets.4"])
def test_an_old_pickle_has_every_parameter_and_can_be_fitted_again(name):
    model = load(name)
    assert model.get_params().keys() == ItemsetFeatures().get_params().keys()
    assert f"k={model.k}" in repr(model) and model.k != 100
    assert ("bread", "butter") in clone(model).fit(SHOP).itemsets_


def test_a_parameter_that_a_pickle_lacks_gets_its_default():
    model = ItemsetFeatures(k=3)
    del model.alpha
    assert pickle.loads(pickle.dumps(model)).get_params() == ItemsetFeatures(k=3).get_params()


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(features, "FORMAT", features.FORMAT + 1)
        pickled = pickle.dumps(ItemsetFeatures())
    with pytest.raises(itemsift.InputError, match="stored by a later itemsift"):
        pickle.loads(pickled)


@pytest.mark.parametrize("kind", ["baskets", "table"])
def test_users_pickles_open_in_a_fresh_process(kind, shared):
    program = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer), sys.stdout.buffer)"
    stored = (shared / f"stored/features-{kind}.188b92f.pickle").read_bytes()
    done = subprocess.run([sys.executable, "-c", program], input=stored, capture_output=True)
    assert done.returncode == 0, done.stderr
    model = pickle.loads(done.stdout)
    if kind == "table":
        data = pd.read_csv(shared / "data/wild/titanic.csv")
    else:
        lines = (shared / "data/wild/groceries.csv").read_text().splitlines()
        data = [line.split(",") for line in lines]
    sums = zip(model.get_feature_names_out(), model.transform(data).toarray().sum(0), strict=True)
    assert list(sums) == list(
        json.loads((shared / "stored/column-sums.json").read_text())[kind].items()
    )
