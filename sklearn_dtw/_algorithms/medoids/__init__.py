"""K-medoids: clusters whose centres are members."""
