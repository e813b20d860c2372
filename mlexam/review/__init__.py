"""The marking pages, for everything that a person must decide.

The `session` keeps the marks in step with the folder and saves decisions. `queue`, `answers` and `scans` say what there
is to show, and `views` shows it. `actions` takes decisions on answers, `placing` on scanned pages, `scheme` on
`marking.toml` and `team` on markers. `history` undoes them, and `holds` gives markers different answers.
`server`, `guard` and `app` take each request to the pages that its link opens, and `web` is their common look.
"""
