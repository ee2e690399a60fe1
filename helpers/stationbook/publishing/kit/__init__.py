"""The parts of a workshop kit: its lessons, notebooks, plans and guides."""
