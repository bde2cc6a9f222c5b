"""Files, figures, sentences, exports and widgets around the core."""
