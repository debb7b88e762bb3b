"""Times whole commands beside their peers, and writes the figures into docs/performance.md."""
