"""Reading the records of XML files."""
