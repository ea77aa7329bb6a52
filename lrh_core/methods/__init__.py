"""The mathematics, on arrays, named as in the papers."""
