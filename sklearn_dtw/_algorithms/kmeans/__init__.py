"""DTW k-means, with the two mean updates of Schultz and Jain."""
