# Made by sqldecomp with the prefix events. Do not edit. Checksum d5cde352227d
version: 2
models:
  - name: events_all
    description: |
      All rows in scope: 90 rows when the tree was grown.

          rule:        TRUE
  - name: events_visit
    description: |
      A segment: 36 rows (40.0%) when the tree was grown.

          rule:        "kind" = 'visit'
          constant:    "kind" = 'visit'
          always NULL: amount
          typical:     "device" IS NOT NULL (100.0%, elsewhere 0.0%)
          left out:    amount
  - name: events_has_amount
    description: |
      A branch that holds 2 segments: 54 rows (60.0%) when the tree was grown.

          rule:        "kind" IS DISTINCT FROM 'visit'
          always NULL: device
          typical:     "amount" IS NOT NULL (100.0%, elsewhere 0.0%)
                       "kind" = 'order' (66.7%, elsewhere 0.0%)
  - name: events_refund
    description: |
      A segment: 18 rows (20.0%) when the tree was grown.

          rule:        "kind" = 'refund'
          constant:    "kind" = 'refund'
          always NULL: device
          typical:     "amount" <= 10 (100.0%, elsewhere 1.4%)
          left out:    device
  - name: events_order
    description: |
      A segment: 36 rows (40.0%) when the tree was grown.

          rule:        ("kind" NOT IN ('visit', 'refund') OR "kind" IS NULL)
          constant:    "kind" = 'order'
          always NULL: device
          typical:     "amount" > 10 (97.2%, elsewhere 0.0%)
          left out:    device
  - name: events_segments
    description: |
      All rows in scope, each with its segment: 90 rows when the tree was grown.

          visit: 36 rows (40.0%)
          refund: 18 rows (20.0%)
          order: 36 rows (40.0%)
    columns:
      - name: segment
        quote: true
        description: The name of the row's segment.
