"""Text augmenters, the guards on them, and the requirement tagger."""
