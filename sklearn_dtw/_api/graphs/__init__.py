"""The estimators and scores that stand on neighbour graphs."""
