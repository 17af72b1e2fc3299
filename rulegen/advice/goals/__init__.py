"""Says what a new condition or a new rule should look for, for each kind of decision."""
