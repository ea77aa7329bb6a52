"""The website: the app's own views, computed beforehand, as plain files."""
