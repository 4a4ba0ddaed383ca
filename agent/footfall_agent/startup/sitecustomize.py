"""Starts the agent where this folder is on PYTHONPATH, and hands over to the host's own sitecustomize.

Every version of Python 3 must be able to run this file.
"""

import os
import sys


def _start():  # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    if os.environ.get("FOOTFALL_AGENT") == "1" and not hasattr(getattr(sys, "monitoring", None), "_footfall"):
        try:
            from _frozen_importlib_external import SourceFileLoader  # Already loaded, unlike importlib.

            path = os.path.join(os.path.dirname(here), "boot.py")
            boot = {"__name__": "footfall_boot", "__file__": path}
            exec(SourceFileLoader("footfall_boot", path).get_code("footfall_boot") or "", boot)
            boot["start"]()  # type: ignore[operator]
        except Exception:  # Python would print it on the host's standard error.
            pass


_start()
_this = sys.modules.pop("sitecustomize")
__import__("sitecustomize")  # If the host has none, `site` takes the ImportError to mean just that.
