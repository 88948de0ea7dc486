app:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: app.duckdb
      schema: analytics
