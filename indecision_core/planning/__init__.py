"""Which rows to label, before there are any labels. See "Labels in a window" in docs/methods.md."""
