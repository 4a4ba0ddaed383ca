"""Fills spools by running a small program under the agent."""

import sys

from footfall_agent.spool.reader import Spool
from tests.project import Project

KEY = "5a" * 32

POINTCUTS = """
    [agent]
    service = "shop"

    [[context]]
    target = "shop:handle"
    user = "user"
    customer = "customer"

    [[pointcut]]
    name = "checkout"
    target = "shop:checkout"
    capture = { number = "number" }

    [[pointcut]]
    name = "pay"
    target = "shop:pay"
"""
SHOP = """
    def handle(user, customer, number):
        checkout(number)

    def checkout(number):
        try:
            pay(number)
        except ValueError:
            pass

    def pay(number):
        if number == 1:
            raise ValueError("card of annika")
"""
MAIN = """
    import sys, shop

    for number in range(int(sys.argv[1])):
        shop.handle("annika", ["acme", "globex"][number % 2], number)
    if sys.argv[2:]:
        print("done", flush=True)
        sys.stdin.read()
"""


def machine(folder, key=KEY):
    host = Project(folder)
    host.env["FOOTFALL_KEY"] = key
    host.write("pointcuts.toml", POINTCUTS)
    host.write("shop.py", SHOP)
    host.write("main.py", MAIN)
    return host


def shop(host, checkouts):
    """Each checkout is two spans."""
    host.footfall("run", "--", sys.executable, "main.py", checkouts)


def chunks(host):
    with Spool(host.home).draining() as pending:
        return [item.chunk for item in pending]


def spooled(host):
    return sum(chunk.span_count for chunk in chunks(host))
