"""Every number that a guess about the data turns on, with its reason."""

# Shares of rows, cells or columns.
NEARLY_ALL = 0.9  # leaves room for a title, a footnote and a few slips
MOST = 0.5
SOME = 0.3  # more than slips explain
FEW = 0.1
NAMED_COLUMNS = 0.6  # a header names at least two of three columns, and a title fills fewer

# Numbers of rows.
ENOUGH_ROWS = 10  # fewer say too little about what the data looks like
MANY_ROWS = 30  # a pattern that holds for so many is no accident
TITLE_ROWS = 20  # reports put no more above their header
HEADING_ROWS = 3  # nor more units and question texts below it

# How likely a row of data is to look as new as the first does. Below each, that row is a header.
HEADER_CHANCE = 0.3  # most files with columns have one
CLEAR_CHANCE = 0.01  # above this, the user is told which row was taken
SURE_CHANCE = 1e-4  # where the row has numbers, or the data may be baskets

# The share of zeros and blanks among whole numbers.
ONEHOT_ZEROS = 0.6  # counts of items are mostly zero
TABLE_ZEROS = 0.4  # answers on a scale from 0 mostly are not; in between, the user is asked

# The distinct values of a column.
MOST_CATEGORIES = 12  # months, or a scale from 0 to 10, are not amounts to be binned
MANY_VALUES = 20  # more, if mostly distinct, are free text or ids
MOST_ANSWERS = 130  # even ages have fewer, so more are ids
STRAY_WORDS = 0.2  # the share of words, such as "refused", that a column of amounts may hold

# Order lines.
LINES_A_RECORD = 1.2, 60  # the mean: fewer is a row a record, and more is a sorted attribute
MOST_ATTRIBUTES = 3  # columns of few values that lines may have; more make a sorted table

# Lists in cells.
LIST_CELLS = 0.2  # the share of cells with the separator; a few names hold a comma anyway
