"""Every table of footfall.toml."""

from typing import Any

from footfall_analyzer.config import PRIVACY, Section
from footfall_analyzer.customers import CUSTOMERS, FEATURES
from footfall_analyzer.databases.declared import DATABASES
from footfall_analyzer.intervals import INTERVALS
from footfall_analyzer.logs.config import LOGS
from footfall_analyzer.questions.scope import ANSWERS
from footfall_analyzer.saved.schedules import SCHEDULES
from footfall_collector.queues.settings import QUEUES
from footfall_collector.serve.settings import SERVE

SECTIONS: list[Section[Any]] = [
    ANSWERS,
    CUSTOMERS,
    DATABASES,
    FEATURES,
    INTERVALS,
    LOGS,
    PRIVACY,
    QUEUES,
    SCHEDULES,
    SERVE,
]
