#!/usr/bin/env python
from casino.management.cli import main

if __name__ == "__main__":
    main()
