"""The part of Footfall that runs inside the host. It needs only the standard library."""
