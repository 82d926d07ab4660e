"""The pages. `urls.py` names the right that each one needs."""
