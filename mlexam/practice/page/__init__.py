"""The practice page: one HTML file that needs no server or network.

`forms` says what each part's fields are and which values are right or mistaken, and `credit` how many right entries
make an answer partly right. `writer` embeds that with the scripts in this folder, which read, compare and count.
"""
