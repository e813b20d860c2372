"""The practice page: one HTML file that needs no server or network.

`forms` says what each part's fields are and which values are right or mistaken. `writer` embeds that with the scripts
in this folder, which read answers and compare them but work nothing out.
"""
