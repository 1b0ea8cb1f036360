"""Estimators and public functions: parameters, fitted attributes and docstrings."""
