"""The one exception that users see."""


class PairsiftError(Exception):
    """A fault that the user can mend. Its message names the file or setting, and the cause."""
