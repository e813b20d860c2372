"""LaTeX source, and PDFs from pdflatex."""
