"""Opening a database, or having files staged, and handing over the connection."""
