"""`mlexam app`: a course in the browser, from an empty folder to returned marks. `site` puts it together.

The `course` finds the exams in a folder. `exam_text` edits an exam file, `fields` and `forms` make forms of its
settings, and `drafts` works out what it would print. Long work is one of the `tasks`, run by `jobs`. Each `pages_*`
module has the pages of one stage. The marking pages are those of `mlexam.review`.
"""
