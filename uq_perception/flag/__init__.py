"""From passes to scores, and from scores to accepted or flagged."""
