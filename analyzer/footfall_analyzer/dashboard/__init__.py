"""The dashboard and its JSON API. A page is a frame that costs little, and each panel in it loads by itself."""

from footfall_analyzer.dashboard.app import create_app

__all__ = ["create_app"]
