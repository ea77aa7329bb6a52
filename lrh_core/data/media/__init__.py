"""Examples that are not texts: pictures, sounds and ready vectors."""
