"""The site's use of the calculator: odds, the coach, the return alarm and simulation."""
