"""One module of cases per operator family. See docs/testing.md."""
