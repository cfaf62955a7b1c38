"""All the SQL. Functions take a `Store` and run inside their caller's transaction; long jobs open their own."""
