"""Simulated students, and the training of the networks that read them.

A `writer` puts characters from `hands`, and `marks`, on a page, with one of the `behaviours`. `simulation` prints and
scans pages. `samples` makes examples from all these, and `train` learns from them. `classes` fill in whole papers.
"""
