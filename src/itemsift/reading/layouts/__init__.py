"""From a sheet to records, in each layout."""
