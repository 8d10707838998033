"""Transformers of every kind that the release 188b92f could store, and the data to try them on.

`released.zip` holds what that release made of them. It was written by this script:
`PYTHONPATH=<the release>/src python tests/features/samples.py`.
"""

import io
import pickle
import zipfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Binarizer

import itemsift
from itemsift.features import ItemsetFeatures

ARCHIVE = Path(__file__).with_name("released.zip")
SHOP = [["bread", "butter"]] * 40 + [["Tea", "lemon"]] * 30 + [["tea"], ["coffee", "jam"]] * 10
NUMBERED = [[1, (2, "b")]] * 30 + [[3.5, 4]] * 30
FLAGS = np.array([[1, 1, 0]] * 30 + [[0, 0, 1]] * 30)
ONEHOT = pd.DataFrame({"a": [1, 1, 0, 0, None] * 20, "b": [1, 1, 0, 0, 0] * 20})
LINES = pd.DataFrame(
    [(order, item, 1 - (order % 9 == 0)) for order, row in enumerate(SHOP) for item in row],
    columns=["order", "item", "n"],
)
LISTED = pd.DataFrame({"order": range(len(SHOP)), "items": ["|".join(row) for row in SHOP]})
_X = np.arange(120) * 7 % 120
TABLE = pd.DataFrame(
    {
        "shares": _X / 8,
        "thirds": _X // 2,
        "edges": [str(x / 4).replace(".", ",") if x % 17 else "refused" for x in _X],
        "log": 10.0 ** (_X // 40),
        "kept": _X // 60,
        "word": [["low", "high", "?"][x // 50] for x in _X],
        "flag": ["x" if x < 40 else None for x in _X],
    }
)
BINS = {"thirds": 3, "edges": [10, 20.5], "log": "log", "kept": None}
TREE = {"tea": "drink", "coffee": "drink", "drink": "all", "jam": "jam", "butter": "bread"}


def fitted(data, reading=None, **options):
    return ItemsetFeatures(k=20, max_size=2, reading=reading, **options).fit(data), data


def like(data, **options):
    return fitted(data, {"like": itemsift.read(data, **options)})


def like_a_file(path):
    TABLE.to_csv(path, index=False)
    mined = itemsift.mine(path, max_size=2, layout="table")
    return fitted(TABLE, {"like": mined.data})


def samples(folder):
    """By name, a transformer and its input."""
    LINES.to_csv(lines := folder / "lines.csv", index=False)
    from_file = itemsift.frequent(lines, min_count=5, id="order", item="item")
    frozen = FrozenEstimator(ItemsetFeatures.from_result(itemsift.frequent(SHOP, min_count=20)))
    both = make_union(ItemsetFeatures(max_size=2), fitted(TABLE, {"bins": BINS})[0])
    return {
        "baskets": fitted(SHOP, {"merge_case": True, "exclude": "jam"}, negate="bread"),
        "hierarchy": fitted(SHOP, hierarchy=TREE, negate=True),
        "level": fitted(SHOP, hierarchy=pd.DataFrame(TREE.items()), level=1),
        "numbered": fitted(NUMBERED),
        "array": fitted(FLAGS),
        "sparse": fitted(sparse.csr_array(FLAGS)),
        "named": (fitted(FLAGS, {"names": [*"abc"]})[0], pd.DataFrame(FLAGS, columns=[*"abc"])),
        "onehot": fitted(ONEHOT, {"layout": "onehot"}, negate="a"),
        "long": fitted(LINES, {"id": "order", "item": "item", "quantity": "n"}),
        "split": fitted(LISTED, {"id": "order", "item": "items", "split": "|"}),
        "table": fitted(TABLE, {"bins": BINS, "decimal": ",", "na_values": "?"}, negate="word"),
        "missing": fitted(TABLE, {"missing": "item"}, given="kept"),
        "like_baskets": like(dict(enumerate(SHOP)), merge_case=True),
        "like_long": like(LINES, id="order", item="item"),
        "like_table": like(TABLE, bins=BINS),
        "like_file": like_a_file(folder / "table.csv"),
        "from_file": (ItemsetFeatures.from_result(from_file), LINES),
        "frozen": (make_pipeline(frozen, Binarizer()).fit(SHOP), SHOP),
        "union": (both.fit(TABLE), TABLE),
        "unfitted": (ItemsetFeatures(k=7, max_size=3, reading={"merge_case": True}), None),
    }


def answers(model, data):
    if data is None:
        return None
    return model.get_feature_names_out().tolist(), model.transform(data).toarray().tolist()


def main(folder):
    with zipfile.ZipFile(ARCHIVE, "w", zipfile.ZIP_LZMA) as archive:
        expected = {}
        for name, (model, data) in samples(folder).items():
            expected[name] = answers(model, data)
            archive.writestr(f"{name}.4", pickle.dumps(model, 4))
            if name in ("hierarchy", "table"):
                for protocol in 0, 2, 5:
                    archive.writestr(f"{name}.{protocol}", pickle.dumps(model, protocol))
                joblib.dump(model, file := io.BytesIO())
                archive.writestr(f"{name}.joblib", file.getvalue())
        archive.writestr("expected", pickle.dumps(expected))


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as scratch:
        main(Path(scratch))
