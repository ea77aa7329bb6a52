"""What stands around Streamlit in the web process: the gate, and the pages for joining, teaching and projecting."""
