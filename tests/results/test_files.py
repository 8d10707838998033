import errno
import io
import os

import pytest

from itemsift import InputError
from itemsift.results.files import explaining_failure, replacing


@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure):
    path = tmp_path / "found.csv"
    path.write_text("old")
    with pytest.raises(failure), replacing(path) as file:
        file.write(b"half")
        raise failure
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize("format", ["table", "csv", "json", "parquet"])
def test_a_full_disk_is_one_message(itemsets, format):
    class FullDisk(io.RawIOBase):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="No space left"), explaining_failure("out"):
        itemsets([["a"]]).write(FullDisk(), format)


@pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")
def test_replacing_keeps_links_and_permissions(itemsets, tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    private.touch(mode=0o600)
    link.symlink_to(private)
    itemsets([["a"]]).save(link)
    assert link.is_symlink()
    assert private.read_text().startswith("items,count")
    assert private.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing/a.csv", "no folder"), (".", "is a folder"), ("a.doc", "which format")],
)
def test_bad_paths(itemsets, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        itemsets([["a"]]).save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []
