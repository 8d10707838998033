"""From the vertical layout to the horizontal by counting sort, a range of records at a time."""

from itemsift.arrays import Codes, Int64s, Out
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine


@routine
def _first_from(covers: CSR, code: int, record: int) -> int:
    """Where an item's cover reaches that record."""
    low, high = covers.indptr[code], covers.indptr[code + 1]
    while low < high:
        middle = (low + high) >> 1
        if covers.indices[unsigned(middle)] < record:
            low = middle + 1
        else:
            high = middle
    return int(low)


@kernel
def list_records(
    covers: CSR, codes: Codes, first: int, stop: int, spans: Out[Int64s], rows: Out[CSR]
) -> None:
    """Fill the rows first:stop with places in `codes`. Other ranges can be filled at the same time.

    `rows.indptr` comes zeroed. `spans` is [item, 2].
    """
    end = 0
    for place in range(len(codes)):
        code = codes[place]
        spans[place, 0] = _first_from(covers, code, first)
        spans[place, 1] = _first_from(covers, code, stop)
        end += spans[place, 0] - covers.indptr[code]
        for i in range(spans[place, 0], spans[place, 1]):
            rows.indptr[unsigned32(covers.indices[unsigned(i)])] += 1
    for record in range(first, stop):
        rows.indptr[record] = end = end + rows.indptr[record]
    for place in range(len(codes) - 1, -1, -1):  # fill each row from its end to its start
        for i in range(spans[place, 0], spans[place, 1]):
            record = unsigned32(covers.indices[unsigned(i)])
            rows.indptr[record] = entry = rows.indptr[record] - 1
            rows.indices[unsigned(entry)] = place
