"""The process that does the app's computing, its fair queue, and the app's handle on it."""
