"""Makes the tables and charts of each part of the report from its figures."""
