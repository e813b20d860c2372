"""Typst source, and PDFs from the embedded compiler."""
