"""Every event is written in a unit of work. Players' commands reach one through `writer`."""
