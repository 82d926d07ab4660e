"""The site's use of the calculator: stored odds, reviews, the return alarm and simulation."""
