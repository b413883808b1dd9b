"""From expected counts to tf-idf vectors."""
