"""Who may use the console, how they prove who they are, and what they have looked at."""
