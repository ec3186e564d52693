"""What `tdtstream run --role` chooses among."""
