"""Reads an application's source without importing it. Nothing here needs the engine."""
