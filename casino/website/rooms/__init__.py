"""The pages on which rooms are made, joined, hosted and looked back on."""
