"""XML and JSON records as rows of typed columns. Only parsing happens here, and no SQL."""
