"""Footfall from Python."""
