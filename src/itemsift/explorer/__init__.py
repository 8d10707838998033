"""A local server, on which the report can search again and answer questions."""
