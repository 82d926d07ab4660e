"""What another product builds on: the operator's API, its feed and its webhooks."""
