"""People's files: class lists, answers and gradebooks in, and safe writing out. Nothing here knows of marking."""
