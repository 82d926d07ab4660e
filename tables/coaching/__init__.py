"""The site's use of the calculator: kept odds, the coach's reviews, and the return alarm."""
