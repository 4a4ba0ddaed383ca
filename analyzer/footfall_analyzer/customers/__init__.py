"""Who the customers are: their other names, groups and modules, and whose use does not count."""

from footfall_analyzer.customers.directory import Directory
from footfall_analyzer.customers.sections import CUSTOMERS, FEATURES, renamings
from footfall_analyzer.customers.views import define_customers, read_directory

__all__ = ["CUSTOMERS", "FEATURES", "Directory", "define_customers", "read_directory", "renamings"]
