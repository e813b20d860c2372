"""Training of the digit model that `mlexam scan` uses."""
