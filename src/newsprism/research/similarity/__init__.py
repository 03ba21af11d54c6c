"""The systems that rate pairs."""
