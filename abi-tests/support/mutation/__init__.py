"""Plants faults in a copy of uncoil, to show that the tests can fail."""
