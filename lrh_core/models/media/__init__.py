"""The networks that read pictures and sound. Each architecture is one subclass of `Network`."""
