"""Profiles and figures that describe fitted clusters."""
