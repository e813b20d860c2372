"""From answer files to marks, feedback and reports."""
