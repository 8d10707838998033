"""Every number that a guess about the data turns on, with its reason."""

# How much is looked at, where it is not a whole column.
SAMPLE_ROWS = 200  # tell a share to within a few points, in under a millisecond
SAMPLE_VALUES = 1000  # distinct lists: enough for their answers to recur
SAMPLE_BYTES = 4096  # at either end of a file: some dozens of lines

# Shares of rows, cells or columns.
ALL_BUT_SLIPS = 0.99  # a till gives a few invoices two customers
NEARLY_ALL = 0.9  # leaves room for a title, a footnote and a few slips
MOST = 0.5
SOME = 0.3  # more than slips explain
FEW = 0.1
NAMED_COLUMNS = 0.6  # a header names at least two of three columns, and a title fills fewer
SUM_ERROR = 1e-3  # a total is of the amounts before they were rounded

# Numbers of rows.
LEAST_ROWS = 3  # any two rows are in some pattern
SOME_ROWS = 5  # one odd row among so many is an exception
ENOUGH_ROWS = 10  # fewer say too little about what the data looks like
MANY_ROWS = 30  # a pattern that holds for so many is no accident
TITLE_ROWS = 20  # reports put no more above their header
HEADING_ROWS = 3  # nor more units and question texts below it

# How likely a row of data is to look as new as the first does. Below each, that row is a header.
HEADER_CHANCE = 0.3  # most files with columns have one
CLEAR_CHANCE = 0.01  # above this, the user is told which row was taken
SURE_CHANCE = 1e-4  # where the row has numbers, or the data may be baskets

# Where chance would give so many repeats, it gives none once in 20,000 times. So values that do
# not repeat are kept from it: ids in a column, or the items of one order.
EXPECTED_REPEATS = 10

# The share of zeros and blanks among whole numbers.
ONEHOT_ZEROS = 0.6  # counts of items are mostly zero
TABLE_ZEROS = 0.4  # answers on a scale from 0 mostly are not; in between, the user is asked

# The distinct values of a column.
MOST_CATEGORIES = 12  # months, or a scale from 0 to 10, are not amounts to be binned
MANY_VALUES = 20  # more, if mostly distinct, are free text or ids
MOST_ANSWERS = 130  # even ages have fewer, so more are ids
STRAY_WORDS = 0.2  # the share of words, such as "refused", that a column of amounts may hold

# Refusal codes, by the gap between them and the real values.
CODE_GAP = 0.2  # of their range, at least: 99 is a code above ages to 80, and not above 90
CODE_STEPS = 3  # times their widest gap, as amounts thin out towards the top
CODE_SPANS = 2  # or times their range, if that is less: 1, 2 and 7 has a code
LONE_CODE_GAP = 4  # with no 9 beside it, a 7 or an 8 is more often a count
CODE_ROOM = 10  # ranges, by which other data may be wider before a number is a code
LARGE_AMOUNT = 100  # below amounts that reach it, -1 is a code; on a short scale it is an answer

# Order lines.
LEAST_LINES = 1.2  # the mean for a record; fewer is a row a record
MOST_LINES = 60  # and more is an attribute
DISTINCT_IDS = 0.95  # of the rows: a few repeated ids are slips in a table
MOST_ATTRIBUTES = 3  # columns of few values that lines may have; more make a table
KEY_COLUMNS = 4  # an id of an unknown name stands among the first
ITEM_COLUMNS = 12  # and so do the items

# Baskets.
LEADING_CELLS = 3  # before the items, sequence miners write two ids and a size
TITLE_CELLS = 2  # a name and a date; a longer first line is a basket
NAME_WORDS = 20  # no name or title has more, so longer lines need no closer look
SHORTEST_WORD = 3  # letters: a name is not made of `a b` or `x1 y2`
SENTENCE_WORDS = 4  # so many can make a note, and more a question; values have fewer
