"""Run the chapters for the website, and the keys to homework, each in a process of its own."""

# The type of output that carries a figure from a cell to its page.
MIME = "application/vnd.bayesbook.figure+json"
