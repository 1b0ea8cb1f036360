"""Reading tables that have one row for each series and time."""
