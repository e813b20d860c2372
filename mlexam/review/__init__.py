"""`mlexam review`: a local page for everything that a person must decide.

The `session` keeps the marks in step with the folder and saves decisions. `queue`, `answers` and `scans` say what there
is to show, `views` shows it, `actions` takes the decisions, and `history` undoes them. `guard` admits the requests.
"""
