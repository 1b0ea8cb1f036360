"""Coresets: small weighted samples on which clusterings cost about what they do on all series."""
