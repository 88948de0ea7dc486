CREATE VIEW "events_all" AS
SELECT
  *
FROM "events";
COMMENT ON VIEW "events_all" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_visit" AS
SELECT
  *
FROM "events"
WHERE
  "kind" = 'visit';
COMMENT ON VIEW "events_visit" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_has_amount" AS
SELECT
  *
FROM "events"
WHERE
  "kind" IS DISTINCT FROM 'visit';
COMMENT ON VIEW "events_has_amount" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_refund" AS
SELECT
  *
FROM "events"
WHERE
  "kind" = 'refund';
COMMENT ON VIEW "events_refund" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_order" AS
SELECT
  *
FROM "events"
WHERE
  (
    "kind" NOT IN ('visit', 'refund') OR "kind" IS NULL
  );
COMMENT ON VIEW "events_order" IS 'Made by sqldecomp with the prefix events';

CREATE VIEW "events_segments" AS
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
