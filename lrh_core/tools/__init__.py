"""A folder for each tool: what it computes, its verdicts, and its view as blocks."""
