"""`bayesbook assign`: turn problems into a handout, its key and its record."""
