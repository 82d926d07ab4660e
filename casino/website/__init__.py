"""The pages around the tables: home, lobby, rules, rooms, history and statement."""
