"""All the SQL. Functions take a `Store` and run inside the transaction that their caller opened."""
