"""Writing rows with their decisions, and replacing files safely."""
