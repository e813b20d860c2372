"""Practice sets: as a PDF, as one web page that marks itself, or as a drill in the terminal.

`selection` and `mock` turn what the user names into `drills`, which deal `exercise`s. `output` writes those as a PDF or
a `page`, `terminal` asks them one by one, and `personal` makes a set for each student of a graded exam.
"""
