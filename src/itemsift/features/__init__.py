"""A scikit-learn transformer that makes a sparse feature of each itemset."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Literal, Self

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
from itemsift.features.columns import column_names, holds_baskets, holds_cells, is_frame, renamed
from itemsift.features.model import FeatureModel, reader_from_plain, reader_to_plain
from itemsift.inputs import as_dataset
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.mine import mine

FORMAT = 2  # of a pickled transformer

migration.provide_old_modules()


class ItemsetFeatures(migration.Migrated, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Mines itemsets in `fit`; `transform` gives 1 where a record holds all of one's items.

    `X` is anything that `itemsift.read` takes, and `reading` holds that function's options. New
    data is read into the same items and bins. Its columns are matched as scikit-learn matches them:
    by position, unless both have names. Pandas or Polars output needs `sparse_output=False`.
    The other parameters are those of `itemsift.mine`.

    Attributes:
        itemsets_: by feature, its items as a sorted tuple.
    """

    def __init__(
        self,
        *,
        k: int | None = 100,
        measure: str = "leverage",
        alpha: float = 0.05,
        max_size: int | Literal["auto"] | None = "auto",
        including: Names = None,
        excluding: Names = None,
        across: Any = None,
        given: Names = None,
        cluster: Hashable = None,
        weight: Hashable = None,
        design_strata: Hashable = None,
        adjust: bool = True,
        negate: Names = None,
        hierarchy: Any = None,
        level: int | None = None,
        filter: bool = True,
        correction: bool = True,
        time_limit: float | None = None,
        threads: int | None = None,
        reading: Mapping[str, Any] | None = None,
        sparse_output: bool = True,
    ) -> None:
        self.k, self.measure, self.alpha, self.max_size = k, measure, alpha, max_size
        self.including, self.excluding, self.given = including, excluding, given
        self.cluster, self.adjust = cluster, adjust
        self.across = across
        self.weight, self.design_strata = weight, design_strata
        self.negate, self.hierarchy, self.level = negate, hierarchy, level
        self.filter, self.correction = filter, correction
        self.time_limit, self.threads, self.reading = time_limit, threads, reading
        self.sparse_output = sparse_output

    @classmethod
    def from_result(cls, result: Itemsets) -> Self:
        """A fitted transformer for the rows of any itemset result."""
        return cls()._adopt(result)

    def fit(self, X: Any, y: Any = None) -> Self:
        options = self.get_params(deep=False)
        del options["sparse_output"]
        reading = options.pop("reading") or {}
        for name in "n_features_in_", "feature_names_in_", "_columns":
            self.__dict__.pop(name, None)
        X = self._checked(X, reset=True)
        if hasattr(self, "n_features_in_"):
            names = column_names(X) if is_frame(X) else reading.get("names")
            self._columns = list(range(self.n_features_in_) if names is None else names)
        if isinstance(X, np.ndarray) and X.ndim == 2 and not reading.keys() & {"layout", "item"}:
            is_flags = X.dtype.kind in "biuf" and ((X == 0) | (X == 1)).all()
            reading = {"layout": "onehot" if is_flags else "table", **reading}
        return self._adopt(mine(as_dataset(X, options, **reading), **options, progress=False))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        covers, n_records = self._covers(X)
        entries = np.ones(len(covers.indices)), covers.indices, covers.indptr
        features = sparse.csc_matrix(entries, shape=(n_records, covers.n_rows)).tocsr()
        return features if self.sparse_output else features.toarray()

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Names such as `bread & butter`."""
        check_is_fitted(self)
        if input_features is not None:
            if list(getattr(self, "feature_names_in_", input_features)) != list(input_features):
                raise InputError("input_features is not equal to feature_names_in_.")
            if (n := getattr(self, "n_features_in_", len(input_features))) != len(input_features):
                raise InputError(
                    f"input_features should have length equal to number of features ({n}), "
                    f"got {len(input_features)}."
                )
        return np.array([" & ".join(map(str, items)) for items in self.itemsets_], object)

    def _adopt(self, result: Itemsets) -> Self:
        self.itemsets_, self._model = result["items"], FeatureModel.of(result)
        return self

    def _covers(self, X: Any) -> tuple[CSR, int]:
        """Read `X` under the names that its columns had in `fit`, if it had columns."""
        model = self._model
        if not hasattr(self, "n_features_in_"):
            return model.covers(X, is_unnamed=_is_matrix(X))
        if holds_cells(X, self.n_features_in_, model.layout, model.translator):
            X = np.array(X, object)
        X, names = self._checked(X, reset=False), self._column_names(X)
        if is_frame(X):
            own = column_names(X)
            is_named = own == names or (set(own) == set(names) and isinstance(own[0], str))
            return model.covers(X) if is_named else model.covers(renamed(X, names), model.layout)
        if not _is_matrix(X):
            return model.covers(X)
        X = X.toarray() if sparse.issparse(X) and model.layout != "onehot" else X
        return model.covers(X, model.layout, None if names == list(range(len(names))) else names)

    def _column_names(self, X: Any) -> list[Any]:
        if hasattr(self, "_columns") or hasattr(self, "feature_names_in_"):
            return list(getattr(self, "_columns", None) or self.feature_names_in_)
        # Format 1 kept only names that are text.
        if is_frame(X) and not isinstance(column_names(X)[0], str):
            return column_names(X)
        names = (self.reading or {}).get("names")
        return list(range(self.n_features_in_) if names is None else names)

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """scikit-learn's checks, for the inputs that have a fixed number of columns."""
        if is_frame(X):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        if _is_matrix(X):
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


def _is_matrix(X: Any) -> bool:
    is_array = hasattr(X, "__array__") and not is_frame(X) and not holds_baskets(X)
    return is_array or sparse.issparse(X)
