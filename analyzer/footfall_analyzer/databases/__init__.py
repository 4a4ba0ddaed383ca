"""Settings from customers' databases. `pulling` reads them, and `views` shows what was stored."""
