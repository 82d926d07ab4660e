"""What operators type: filters, and actions that each carry a reason."""
