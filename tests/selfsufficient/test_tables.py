"""From a table with blanks and covariates to findings, through `read`, against the oracle."""

import csv
import random

import pytest
from selfsufficient.cases import Case, rows_of

import itemsift

QUESTIONS = "q1", "q2", "q3", "q4"


def survey(seed):
    """Answers that follow one hidden opinion, which differs by region and by wave."""
    rng, rows = random.Random(seed), []
    for _ in range(250):
        region, wave = rng.choice(["north", "south", "west"]), rng.choice(["early", "late"])
        agrees = rng.random() < 0.2 + 0.4 * (region == "north") + 0.2 * (wave == "late")
        hurried = rng.random() < 0.3
        row = {name: "agree" if agrees != (rng.random() < 0.15) else "object" for name in QUESTIONS}
        skipped = {name: "" for name in QUESTIONS[1:] if hurried and rng.random() < 0.7}
        rows.append(row | skipped | {"region": region, "wave": wave})
    return rows


def read(rows, path, **options):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return itemsift.read(path, layout="table", **options)


class TableCase(Case):
    """The oracle gets the records as the definitions describe them; `mine` gets the file."""

    @classmethod
    def of(cls, rows, path, missing, given):
        columns = [name for name in rows[0] if name not in given]
        filler = "missing" if missing == "item" else ""
        records = [
            {f"{name}={row[name] or filler}" for name in columns if row[name] or filler}
            for row in rows
        ]
        blanks = {
            item: {number for number, row in enumerate(rows) if not row[item.partition("=")[0]]}
            for item in set().union(*records)
            if missing == "unknown"
        }
        case = cls(records, blanks, [tuple(row[name] for name in given) for row in rows])
        data = read(rows, path, missing=missing)
        case.mine = lambda **options: itemsift.mine(data, given=given or None, **options)
        return case


@pytest.mark.parametrize("given", [[], ["region"], ["region", "wave"]], ids=str)
@pytest.mark.parametrize("missing", ["unknown", "absent", "item"])
def test_a_survey(tmp_path, missing, given):
    case = TableCase.of(survey(0), tmp_path / "survey.csv", missing, given)
    assert len(case.check(k=20, max_size=4)[0]) > 1
    case.check(k=5, max_size=4, measure="lift", including=["q2=agree"], excluding=["q3=agree"])


def test_a_column_stands_for_all_its_items(tmp_path):
    data = read(survey(1), tmp_path / "survey.csv")
    by_column = itemsift.mine(data, including="q2", excluding="q3")
    by_item = itemsift.mine(
        data, including=["q2=agree", "q2=object"], excluding=["q3=agree", "q3=object"]
    )
    assert len(by_column) > 1
    assert rows_of(by_column) == rows_of(by_item)


def test_the_order_of_a_tables_rows_changes_nothing(tmp_path):
    answers = []
    for seed in range(4):
        data = read(random.Random(seed).sample(survey(2), 250), tmp_path / "survey.csv")
        answers.append(rows_of(itemsift.mine(data, given=["region", "wave"])))
    assert answers[1:] == answers[:-1]
