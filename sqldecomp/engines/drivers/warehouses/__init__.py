"""The cloud warehouses, where each statement costs money."""
