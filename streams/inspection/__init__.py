"""What `inspect` shows of an utterance: as a record, in a terminal or as a picture."""
