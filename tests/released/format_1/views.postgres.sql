CREATE VIEW "events_all"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "events";
COMMENT ON VIEW "events_all" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_visit"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "events"
WHERE
  "kind" = 'visit';
COMMENT ON VIEW "events_visit" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_has_amount"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "events"
WHERE
  "kind" IS DISTINCT FROM 'visit';
COMMENT ON VIEW "events_has_amount" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_refund"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "events"
WHERE
  "kind" = 'refund';
COMMENT ON VIEW "events_refund" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_order"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "events"
WHERE
  (
    "kind" NOT IN ('visit', 'refund') OR "kind" IS NULL
  );
COMMENT ON VIEW "events_order" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_segments"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *,
  CASE
    WHEN "kind" = 'visit'
    THEN 'visit'
    WHEN "kind" = 'refund'
    THEN 'refund'
    ELSE 'order'
  END AS "segment"
FROM "events";
COMMENT ON VIEW "events_segments" IS 'Made by sqldecomp with the prefix events';
