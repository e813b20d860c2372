"""From an exam file and a class list to a frozen exam, papers, keys and exports."""
