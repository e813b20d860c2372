"""The families of problems: one file each, in a folder for its topic.

To add a family, add a file named after its id that defines a `Template`. There is no list to edit. Files that
start with an underscore hold what families share.
"""
