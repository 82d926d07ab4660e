"""The pages that draw a table: live play, the replay, practice and the television."""
