"""`bayesbook grade`: from saved notebooks to marks, feedback and the gradebook."""
