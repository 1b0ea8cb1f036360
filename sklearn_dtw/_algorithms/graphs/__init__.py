"""Neighbour graphs on several views of series, and the methods that stand on them."""
