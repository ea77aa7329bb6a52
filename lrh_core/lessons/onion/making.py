"""Training the networks whose edits the lesson scores."""

from lrh_core.lessons.onion import edits

PARTS = {"onion": edits.make}
