"""Sends the spool elsewhere. Nothing here imports the engine."""
