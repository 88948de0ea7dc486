"""Files on S3 and on the web, which are read from a temporary copy."""
