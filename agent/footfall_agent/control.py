"""Starts, replaces and stops the one agent of this interpreter."""

import atexit
import os

from footfall_agent.agent import Agent
from footfall_agent.config import summary
from footfall_agent.errors import FootfallError


class Control:
    """It stays when its agent stops, because Python cannot take back a fork hook."""

    def __init__(self) -> None:
        self._agent: Agent | None = None
        os.register_at_fork(after_in_child=self._after_fork)
        atexit.register(self._at_exit)

    def start(self, agent: Agent, live: bool) -> None:
        """A live process keeps the pointcuts that it has, unless the new ones can work."""
        if live and agent.config.problems:
            raise FootfallError(summary(agent.config.problems))
        try:
            agent.reach_spool()
        except OSError:
            if live:
                raise
        self.stop()
        agent.start(live)
        self._agent = agent

    def stop(self) -> bool:
        """Whether there was an agent to stop."""
        agent, self._agent = self._agent, None
        if agent:
            agent.stop()
        return bool(agent)

    def _after_fork(self) -> None:
        try:
            if self._agent:
                self._agent.out.forked()
        except Exception:  # Python would print it on the host's standard error.
            pass

    def _at_exit(self) -> None:
        """Says until when the pointcuts were armed. No span waits for this in a buffer."""
        try:
            if self._agent:
                self._agent.note_exit()
        except Exception:
            pass
