"""Makes the sample broadcast from script.tsv, which is model-written and model-labelled."""
