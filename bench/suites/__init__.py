"""Each module here has a TITLE, and a `measure` function that returns its section of the page in Markdown."""
