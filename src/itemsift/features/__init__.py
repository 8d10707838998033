"""A scikit-learn transformer that makes a sparse feature of each itemset."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

try:
    from scipy import sparse
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "ItemsetFeatures needs scikit-learn: run `pip install 'itemsift[sklearn]'`."
    ) from error

from itemsift.data.labels import Names
from itemsift.errors import InputError
from itemsift.features import migration
from itemsift.features.model import FeatureModel, reader_from_plain, reader_to_plain
from itemsift.inputs import as_dataset
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.mine import mine

FORMAT = 2  # of a pickled transformer

migration.provide_old_modules()


class ItemsetFeatures(migration.Migrated, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Mines itemsets in `fit`; `transform` gives 1 where a record holds all of one's items.

    `X` is anything that `itemsift.read` takes, and `reading` holds that function's options. New
    data is read into the same items and bins. The other parameters are those of `itemsift.mine`.

    Attributes:
        itemsets_: by feature, its items as a sorted tuple.
    """

    def __init__(
        self,
        *,
        k: int | None = 100,
        measure: str = "leverage",
        alpha: float = 0.05,
        max_size: int | None = None,
        including: Names = None,
        excluding: Names = None,
        given: Names = None,
        negate: Names = None,
        hierarchy: Any = None,
        level: int | None = None,
        filter: bool = True,
        correction: bool = True,
        time_limit: float | None = None,
        threads: int | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        self.k, self.measure, self.alpha, self.max_size = k, measure, alpha, max_size
        self.including, self.excluding, self.given = including, excluding, given
        self.negate, self.hierarchy, self.level = negate, hierarchy, level
        self.filter, self.correction = filter, correction
        self.time_limit, self.threads, self.reading = time_limit, threads, reading

    @classmethod
    def from_result(cls, result: Itemsets) -> Self:
        """A fitted transformer for the rows of any itemset result."""
        return cls()._adopt(result)

    def fit(self, X: Any, y: Any = None) -> Self:
        options = self.get_params(deep=False)
        reading = options.pop("reading") or {}
        X = self._checked(X, reset=True)
        if isinstance(X, np.ndarray) and X.ndim == 2 and not reading.keys() & {"layout", "item"}:
            is_flags = X.dtype.kind in "biuf" and ((X == 0) | (X == 1)).all()
            reading = {"layout": "onehot" if is_flags else "table", **reading}
        return self._adopt(mine(as_dataset(X, **reading), **options, progress=False))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        covers, n_records = self._model.covers(self._checked(X, reset=False))
        entries = np.ones(len(covers.indices)), covers.indices, covers.indptr
        return sparse.csc_matrix(entries, shape=(n_records, covers.n_rows)).tocsr()

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Names such as `bread & butter`."""
        check_is_fitted(self)
        return np.array([" & ".join(map(str, items)) for items in self.itemsets_], object)

    def _adopt(self, result: Itemsets) -> Self:
        self.itemsets_, self._model = result["items"], FeatureModel.of(result)
        return self

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """scikit-learn's checks, for the inputs that have a fixed number of columns."""
        if hasattr(X, "columns") and hasattr(X, "shape"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        if sparse.issparse(X) or (hasattr(X, "__array__") and not _holds_baskets(X)):
            options = {"accept_sparse": "csr", "dtype": None, "ensure_all_finite": False}
            return validate_data(self, X, reset=reset, **options)
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """Plain data, which names no class of ours."""
        return {"_format": FORMAT, **_converted(vars(self), FeatureModel.to_plain, reader_to_plain)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if (format := state.pop("_format", 1)) > FORMAT:
            raise InputError(
                f"This ItemsetFeatures was stored by a later itemsift, in format {format}; this "
                f"one reads up to format {FORMAT}. Run `pip install --upgrade itemsift`."
            )
        state = migration.upgraded(state) if format == 1 else state
        ItemsetFeatures.__init__(self)  # parameters that are newer than the pickle get defaults
        self.__dict__.update(_converted(state, FeatureModel.from_plain, reader_from_plain))


def _converted(
    state: Mapping[str, Any], model: Callable[[Any], Any], reader: Callable[[Any], Any]
) -> dict[str, Any]:
    """A copy of the state, with a function applied wherever it may hold an object of ours."""
    state = dict(state)
    if "_model" in state:
        state["_model"] = model(state["_model"])
    if isinstance(reading := state.get("reading"), Mapping) and "like" in reading:
        state["reading"] = {**reading, "like": reader(reading["like"])}
    return state


def _holds_baskets(X: Any) -> bool:
    """Whether it is an array or a series with a list in each entry."""
    array = np.asarray(X)
    return array.ndim == 1 and array.dtype == object
