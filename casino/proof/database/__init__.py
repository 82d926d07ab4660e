"""How audit, rebuild and export read a database that is in use."""
