"""The pages around the tables: home, lobby, rules, history and statement."""
