"""Mathematics, written once as LaTeX and read through MathML."""
