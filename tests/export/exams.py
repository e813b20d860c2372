"""Exam files for the tests of exports."""

from mlexam.export import export_quiz
from tests.support import HEAD, write

THEORY = r"""
[[question]]
kind = "single"
text = 'Which is a <b>loss</b>? {1:SA:=x} {#1} (y) @@PLUGINFILE@@/a.png'
options = [{ text = "Hinge", right = true }, { text = "Recall & co", why = 'a ~ b # c } 50% \\' }, "Depth"]

[[question]]
kind = "multiple"
text = "Which are distances?"
options = [{ text = "Euclidean", right = true }, { text = "Manhattan", right = true }, "Recall", "Depth"]

[[question]]
kind = "true-false"
text = 'Variance, $\text{var\_x}$, is never $< 0$.'
answer = true

[[question]]
kind = "matching"
text = "Match them."
pairs = [{ left = "PCA", right = "Variance" }, { left = "SVM", right = "Margin" }, { left = "ID3", right = "Gain" }]

[[question]]
kind = "ordering"
text = "Put them in order."
items = ["Split", "Train", "Test"]

[[question]]
kind = "short"
text = "Name the search."
accept = ["A* search", "a~b#c}&"]

[[question]]
kind = "open"
text = "Why hold out data?"
model_answer = "To estimate the error on new data."
rubric = [{ points = 2, text = "Names new data" }]

[[question]]
kind = "numeric"
text = "Take << n >> trials."
variables = { n = { from = 3001, to = 9001, step = 2 } }
steps = [{ name = "p", formula = "1 / (7 * n)", prompt = "The chance", small = true }]
"""


def exported(folder, questions, to="moodle", count=1, head=HEAD, **options):
    out = folder / ("quiz.xml" if to == "moodle" else "quiz.zip")
    return export_quiz(write(folder / "quiz.toml", head + questions), out, to=to, count=count, **options)
