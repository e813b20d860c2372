"""Mark one question as an examiner would, for any template."""
