"""What cells say: numbers, classes, dates and names, however people write them."""
