"""Reviews in; user actions and the app problems that followed them out."""
