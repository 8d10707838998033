"""`recommender`: a model of which items to offer with a basket."""
