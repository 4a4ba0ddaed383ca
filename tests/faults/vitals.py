"""Watches the memory and the descriptors of processes that live long."""

import os
import re
import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import median


def memory_mib(pid, field="RssAnon"):
    """By default without mapped files, such as the engine's code, which the system can drop at any time."""
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def _sample(pid):
    """Each thread in the engine's pool keeps three files of its own statistics open. Those count as the thread."""
    descriptors = 0
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            descriptors += not link.readlink().is_relative_to(f"/proc/{pid}/task")
    return memory_mib(pid), descriptors, len(os.listdir(f"/proc/{pid}/task"))


class Vitals:
    def __init__(self, processes):
        self._processes = processes
        self._samples = defaultdict(list)
        self._stopped = threading.Event()
        self._watcher = threading.Thread(target=self._watch)

    def trend(self, name):
        """The medians of memory, of descriptors and of threads, in the second quarter of the time and in the last."""
        samples = self._samples[name]
        quarter = len(samples) // 4
        return [
            (median(series[quarter : 2 * quarter]), median(series[-quarter:])) for series in zip(*samples, strict=True)
        ]

    def _watch(self):
        while not self._stopped.wait(0.25):
            for name, process in self._processes.items():
                if process.poll() is None:
                    self._samples[name].append(_sample(process.pid))

    def __enter__(self):
        self._watcher.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._watcher.join()
