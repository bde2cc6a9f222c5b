"""Working out which column is what, and asking where two readings are plausible.

Start with `guess`. It tries `answer_columns` first, and otherwise `roles`, which calls one module for each role.
`scale_watch`, `strays` and `renamed_truth` also judge a later file against a rule's layout.
"""
