"""Mark one question as an examiner would, for any template. The policy is the list in `rules`."""
