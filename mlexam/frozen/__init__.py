"""The frozen exam, `exam.json`: what the generator writes and the grader reads."""
