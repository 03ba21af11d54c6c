"""Group articles into stories."""
