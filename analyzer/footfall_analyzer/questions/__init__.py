"""Questions and their answers. The command line, the Python API and the dashboard all call these functions."""

from footfall_analyzer.questions.answer import Answer, Basis, Layout, Note
from footfall_analyzer.questions.asking import ask, prepare, sql_for
from footfall_analyzer.questions.files import Question, parse_question
from footfall_analyzer.questions.library import Catalogue, read_catalogue
from footfall_analyzer.questions.parameters import Parameter
from footfall_analyzer.questions.pickers import choices, known_customers, known_groups
from footfall_analyzer.questions.request import Request

__all__ = [
    "Answer",
    "Basis",
    "Catalogue",
    "Layout",
    "Note",
    "Parameter",
    "Question",
    "Request",
    "ask",
    "choices",
    "known_customers",
    "known_groups",
    "parse_question",
    "prepare",
    "read_catalogue",
    "sql_for",
]
