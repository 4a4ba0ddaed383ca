"""The store, the sources that fill it and the questions that it answers."""
