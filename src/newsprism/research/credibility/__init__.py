"""The systems of Vaibhav, Mandyam and Hovy (2019), which label articles."""
