import json

from drivers.samples import health

import itemsift


def test_the_command_gives_what_the_function_does(command, tmp_path):
    health(0).write_csv(first := tmp_path / "first.csv")
    health(1).write_csv(second := tmp_path / "second.csv")
    found = itemsift.drivers(
        first, target="diabetes=yes", given="sex", excluding="glasses=yes", k=3
    )
    typed = "--target", "diabetes=yes", "--given", "sex", "--excluding", "glasses=yes", "-k", 3

    def output(*more):
        return command("drivers", first, *typed, *more).out

    assert output() == found.to_text()
    assert output("--rejected", "--format", "csv") == found.rejected.to_csv()
    assert output("--validate", second) == found.validate(second).to_text()
    answer = json.loads(output("--explain", "bmi>=30", "glasses=yes", "--format", "json"))
    assert answer["odds_ratio"] == found.explain(["bmi>=30", "glasses=yes"]).odds_ratio
    assert "held out" in output("--holdout", 0.3)
    for extension in "html", "xlsx", "parquet", "md":
        assert command("drivers", first, *typed, "-o", tmp_path / f"out.{extension}").status == 0
