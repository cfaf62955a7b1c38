"""Hold all the SQL. Functions take a `Store` and run in their caller's transaction; long jobs open their own."""
