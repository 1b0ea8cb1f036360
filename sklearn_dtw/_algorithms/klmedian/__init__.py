"""(k,l)-median, after Conradi, Kolbe, Psarros and Rohde."""
