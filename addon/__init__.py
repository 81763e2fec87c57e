"""Everything in Lissom but its buttons and panels."""
