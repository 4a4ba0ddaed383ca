"""What the running code is inside of: a span, who is acting, and the pointcuts that others refer to."""

from footfall_agent.spool.layout import FIELD

# The value of the agent's one context variable: the ids of span and trace, the scope, and the marks by name.
type Place = tuple[int, int, Scope, dict[object, Mark]]


class Scope:
    """Who is acting. A span reads it as it ends, so a user who is learnt late still counts for the whole request."""

    __slots__ = ("customer", "is_request", "loans", "outer", "person", "who")

    def __init__(self, person: bytes, customer: bytes, outer: Scope | None = None, is_request: bool = False) -> None:
        self.person = person
        self.customer = customer
        self.who = person + FIELD + customer + FIELD
        self.outer = outer
        self.is_request = is_request
        self.loans: list[Scope] | None = []

    def become(self, person: bytes, customer: bytes) -> None:
        self.person, self.customer, self.who = person, customer, person + FIELD + customer + FIELD

    def learn(self, person: bytes | None, customer: bytes | None) -> None:
        """Change every scope out to the enclosing request, or only this one if there is no request."""
        for scope in self._out_to_request() or [self]:
            scope.become(person or scope.person, customer or scope.customer)

    def offer(self, person: bytes, customer: bytes | None, root: Scope) -> None:
        """A request takes from the contexts inside it whatever it does not know yet."""
        for scope in self._out_to_request():
            scope.become(
                person if scope.person == root.person else scope.person,
                customer if customer and scope.customer == root.customer else scope.customer,
            )

    def _out_to_request(self) -> list[Scope]:
        scopes = [self]
        while not scopes[-1].is_request:
            if not (outer := scopes[-1].outer):
                return []
            scopes.append(outer)
        return scopes

    def lend(self) -> Scope | None:
        """A copy for a new thread, until this scope ends: the thread may be a worker that goes on to serve others."""
        if self.loans is None:
            return None
        if not self.loans:
            self.loans.append(Scope(self.person, self.customer))
        return self.loans[0]

    def end(self, root: Scope) -> None:
        loans, self.loans = self.loans, None
        for loan in loans or ():
            loan.become(root.person, root.customer)
            loan.end(root)


class Mark:
    """A call that `within` or `into` refers to. A task can outlive the call that made it, so a mark is closed."""

    __slots__ = ("attributes", "is_open", "overrides")

    def __init__(self, overrides: tuple[int, ...] = ()) -> None:
        self.is_open = True
        self.attributes = b""
        self.overrides = overrides
        """For subclass matching: the id of the instance, and then of each method's code that has run for this call."""
