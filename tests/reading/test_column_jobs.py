"""Covariates, weights and frequencies: columns that yield no items and decide no layout."""

import pickle

import numpy as np
import polars as pl
import pytest

import itemsift
from itemsift import InputError, mine, read, sniff
from itemsift.cli import main
from itemsift.features import ItemsetFeatures

N = 600


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    asthma = rng.random(N) < 0.2
    flags = {"asthma": asthma, "eczema": rng.random(N) < 0.1 + 0.6 * asthma}
    flags["gout"] = rng.random(N) < 0.2
    others = {"age": rng.integers(3, 8, N) * 10, "sex": rng.choice(["f", "m"], N)}
    others |= {"home": np.arange(N) // 3, "pw": rng.uniform(1, 2, N).round(2)}
    return pl.DataFrame(others | {name: x.astype(int) for name, x in flags.items()})


def records(data):
    return {item: data.records([item]) for item in data.items}


DESIGN = {"given": ["AGE", "sex"], "cluster": "home", "weight": "pw"}


@pytest.mark.parametrize("layout", [None, "onehot"])
def test_conditions_beside_a_design_are_one_hot(people, saved, layout):
    for source in people, saved(people.write_csv()):
        found = mine(source, layout=layout, **DESIGN)
        assert found.data.items == ["asthma", "eczema", "gout"]
        assert found["items"] == [("asthma", "eczema")]
        assert found.validate(source)["confirmed"].tolist() == [True]
    assert "asthma" in str(itemsift.explain(people, ["asthma", "gout"], **DESIGN))


def test_the_bins_of_a_covariate_make_no_table(people):
    data = mine(people, bins={"age": [50]}, **DESIGN).data
    assert data.items == ["asthma", "eczema", "gout"] and len(data.strata_found.sizes) == 4


def test_an_item_that_is_named_as_a_tables_keeps_the_table(people):
    for target, driver in ("eczema=1", "asthma=1"), ("eczema", "asthma"):
        assert itemsift.drivers(people, target=target, **DESIGN)[0].conditions == (driver,)
    assert ("asthma=1", "eczema=1") in mine(people, including="eczema=1", **DESIGN)["items"]


def test_the_command_tells_the_reader_of_the_design(people, saved, capsys):
    flags = "--given", "age,sex", "--cluster", "home", "--weight", "pw"
    assert main(["mine", str(saved(people.write_csv())), *flags]) == 0
    out, err = capsys.readouterr()
    assert "one-hot" in err and "eczema" in out and "asthma=" not in out


def test_stored_features_keep_covariates_out_of_baskets():
    rows = [["tea", "jam"], ["rye", "oil"], ["jam", "tea"], ["oil", "rye"]] * 30
    frame = pl.DataFrame(rows, ["item1", "item2"], orient="row")
    frame = frame.with_columns(shop=pl.Series(["tea", "tea", "rye"] * 40))
    fitted = pickle.loads(pickle.dumps(ItemsetFeatures(given="shop").fit(frame)))
    assert sorted(fitted.itemsets_) == [("jam", "tea"), ("oil", "rye")]
    other = pl.DataFrame({"item1": ["jam"], "item2": ["oil"], "shop": ["tea"]})
    assert fitted.transform(other).sum() == 0 and fitted.transform(frame).sum() == 120


def test_a_cluster_does_not_make_a_narrow_table_long(people):
    frame = people.select(household_id="home", a="sex", b=pl.col("age").cast(str) + "s")
    assert mine(frame, cluster="household_id").data.n_records == N


def test_a_cluster_may_still_be_part_of_the_id():
    lines = {"Member": [i // 6 for i in range(60)], "Date": ["2020-01-01", "2020-01-02"] * 30}
    lines = pl.DataFrame(lines | {"Item": ["tea", "jam", "rye"] * 20})
    for design in {"cluster": "Member"}, {"given": "Date"}:
        with pytest.raises(InputError, match=r"Pass id=.*Member"):
            mine(lines, **design)
        assert mine(lines, id=["Member", "Date"], **design).data.n_records == 20


@pytest.mark.parametrize(
    "name", ["weight", "WT", "PWGTP", "WGTP12", "WTMEC2YR", "_LLCPWT", "fnlwgt", "sample_weight"]
)
def test_a_weight_yields_no_items_and_is_offered(people, name):
    frame = people.select("asthma", "gout", pl.col("pw").alias(name))
    data = read(frame)
    assert data.items == ["asthma", "gout"] and f"weight={name!r}" in data.warnings[0]
    assert records(read(frame, **sniff(frame).options)) == records(data)
    assert mine(data, weight=name).run.options["weight"] == name
    assert read(frame, bins={name: 2}).n_items == 6


@pytest.mark.parametrize(
    "names", [["weight_kg"], ["BMXWT"], ["birth weight"], ["Weight", "Height"], ["growth"]]
)
def test_a_mass_is_no_sampling_weight(people, names):
    data = read(people.select("sex", **dict.fromkeys(names, "pw")))
    assert data.n_items == 2 + 5 * len(names) and not data.warnings


def test_an_item_named_weight_stays(people):
    assert read(people.select("gout", weight="asthma")).items == ["gout", "weight"]


@pytest.fixture(scope="module")
def counted():
    rng = np.random.default_rng(1)
    cells = {"Class": np.repeat(list("abcdefgh"), 5), "age": rng.permutation(40) + 18}
    cells["kind"] = [None if i % 7 == 0 else "xy"[i < 20] for i in range(40)]
    return pl.DataFrame(cells | {"Freq": rng.integers(0, 4, 40) ** 3})


def repeated(frame):
    return frame[np.repeat(np.arange(len(frame)), frame["Freq"])].drop("Freq")


def test_frequency_is_repeating_the_rows(counted, saved):
    shapes = [
        (counted, "table"),
        (counted.select("Freq", a=pl.col("age") % 2, b=pl.col("age") // 40), "onehot"),
        (counted.select("age", "Freq", a=pl.col("age") % 2, b=pl.col("age") // 40), "table"),
        (counted.select("Freq", item1="Class", item2="kind"), "baskets"),
        (counted.select("Freq", items=pl.col("Class") + ";" + pl.col("Class").reverse()), "long"),
    ]
    for frame, layout in shapes:
        expected = read(repeated(frame), layout=layout)
        for source in frame, saved(frame.write_csv()):
            data = read(source, frequency="freq", layout=layout if layout == "baskets" else None)
            assert (data.n_records, records(data)) == (expected.n_records, records(expected))


def test_every_miner_counts_rows(counted):
    for miner, options in [
        (mine, {"given": "kind"}),
        (itemsift.frequent, {"min_support": 0.05}),
        (itemsift.summarize, {}),
    ]:
        got = miner(counted, frequency="Freq", **options)
        assert len(got) and list(got) == list(miner(repeated(counted), layout="table", **options))


def test_other_data_is_counted_alike_but_transformed_by_row(counted):
    data = read(counted, frequency=3)
    assert records(read(counted, like=data)) == records(data)
    assert records(read(repeated(counted), like=data)) == records(data)
    fitted = ItemsetFeatures(reading={"frequency": "Freq"}).fit(counted)
    features = pickle.loads(pickle.dumps(fitted)).transform(counted).toarray()
    assert (counted["Freq"].to_numpy() @ features).tolist() == [
        data.count(items) for items in fitted.itemsets_
    ]


def test_counted_records_go_by_their_line(saved):
    path = saved('k,v,n\na,x,2\nb,x,0\n\nc,y,"1,000"\n')
    data = read(path, frequency="n")
    assert data.n_records == 1002 and "k=b" not in data.items
    assert data.lines(np.array([0, 1, 2, 1001])).tolist() == [2, 2, 5, 5]
    assert "frequency='n'" in read(saved("k,v,n\na,x,2\nb,x,0\n"), layout="table").summary


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("1.5", "weight="),
        ("-1", "'-1'"),
        ("many", "'many'"),
        ("", "blank in 1 row"),
        ("0", "0 in every row"),
        ("50000001", "limit .* 50,000,000"),
        ("1e300", "limit"),
    ],
)
def test_bad_frequencies(saved, cell, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(f"k,v,n\na,x,0\nb,y,{cell}\n"), frequency="n")


def test_frequency_is_not_for_order_lines(saved):
    with pytest.raises(InputError, match="quantity="):
        read(saved("order,item,n\n1,a,2\n1,b,1\n2,a,1\n"), frequency="n")


def test_the_shared_cross_table(shared):
    data = read(shared / "cases/counted_rows.csv", frequency="Freq")
    assert (data.n_records, data.n_items) == (911, 6)
