"""Non-derivable itemsets (Calders and Goethals 2002), by the fast Möbius transform."""

from itemsift.arrays import Counts, Flags, Out
from itemsift.kernels.casts import unsigned
from itemsift.kernels.jit import kernel
from itemsift.kernels.simd import popcount


@kernel
def find_nonderivable(tables: Out[Counts], nonderivable: Out[Flags]) -> None:
    """Flag the tables, [itemset, subset mask], whose last count the others do not fix.

    With the others held, the cells of the contingency table move by turns up and down. So the
    last count is fixed just when an empty cell of each parity blocks either move.
    """
    n_cells = tables.shape[1]
    for row in range(len(tables)):
        cells, bit = tables[row], 1
        while bit < n_cells:
            for block in range(0, n_cells, 2 * bit):
                for mask in range(block, block + bit):
                    cells[unsigned(mask)] -= cells[unsigned(mask + bit)]
            bit *= 2
        blocked = 0
        for mask in range(n_cells):
            blocked |= (cells[mask] == 0) << (popcount(unsigned(mask)) & 1)
        nonderivable[row] = blocked != 3
