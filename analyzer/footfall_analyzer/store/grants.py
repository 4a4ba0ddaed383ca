"""The role that lets analysts read a store on a server, and do nothing else."""

from footfall_analyzer.store.engine import MAX_MEMORY, MAX_SECONDS
from footfall_analyzer.store.server import Address

ROLE = "footfall_analyst"


def analyst_role(address: Address) -> list[str]:
    limits = {"max_execution_time": MAX_SECONDS, "max_memory_usage": MAX_MEMORY}
    settings = ", ".join(f"{name} = {limit} MIN 1 MAX {limit}" for name, limit in limits.items())
    databases = [address.database, *[address.shard_database] * bool(address.cluster)]
    return [
        f"CREATE ROLE IF NOT EXISTS {ROLE} SETTINGS {settings}, distributed_product_mode = 'global'",
        *(f"GRANT SELECT ON {database}.* TO {ROLE}" for database in databases),
    ]
