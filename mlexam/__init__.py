"""Exams and exercises for machine learning and statistics, with an automatic grader."""
