"""From a vector and its neighbours to a probability for each label."""
