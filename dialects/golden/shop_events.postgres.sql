CREATE VIEW "shop_events_all"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "shop_events";
COMMENT ON VIEW "shop_events_all" IS 'Made by sqldecomp with the prefix shop_events, for shop_events, checksum b39272';

CREATE VIEW "shop_events_no_payment"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "shop_events"
WHERE
  "payment" IS NULL;
COMMENT ON VIEW "shop_events_no_payment" IS 'Made by sqldecomp with the prefix shop_events, for shop_events, checksum 0ba906';

CREATE VIEW "shop_events_no_payment_no_category"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "shop_events"
WHERE
  "payment" IS NULL AND "category" IS NULL;
COMMENT ON VIEW "shop_events_no_payment_no_category" IS 'Made by sqldecomp with the prefix shop_events, for shop_events, checksum d2e043';

CREATE VIEW "shop_events_no_category_mobile"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "shop_events"
WHERE
  "payment" IS NULL AND "category" IS NULL AND "device" = 'mobile';
COMMENT ON VIEW "shop_events_no_category_mobile" IS 'Made by sqldecomp with the prefix shop_events, for shop_events, checksum f59d05';

CREATE VIEW "shop_events_no_category_device_not_mobile"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "shop_events"
WHERE
  "payment" IS NULL AND "category" IS NULL AND "device" IS DISTINCT FROM 'mobile';
COMMENT ON VIEW "shop_events_no_category_device_not_mobile" IS 'Made by sqldecomp with the prefix shop_events, for shop_events, checksum 412a3c';

CREATE VIEW "shop_events_no_payment_has_category"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "shop_events"
WHERE
  "payment" IS NULL AND "category" IS NOT NULL;
COMMENT ON VIEW "shop_events_no_payment_has_category" IS 'Made by sqldecomp with the prefix shop_events, for shop_events, checksum 24cbfa';

CREATE VIEW "shop_events_has_payment"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "shop_events"
WHERE
  "payment" IS NOT NULL;
COMMENT ON VIEW "shop_events_has_payment" IS 'Made by sqldecomp with the prefix shop_events, for shop_events, checksum 7e4192';

CREATE VIEW "shop_events_segments"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *,
  CASE
    WHEN "payment" IS NOT NULL
    THEN 'has_payment'
    WHEN "category" IS NOT NULL
    THEN 'no_payment_has_category'
    WHEN "device" = 'mobile'
    THEN 'no_category_mobile'
    ELSE 'no_category_device_not_mobile'
  END AS "segment"
FROM "shop_events";
COMMENT ON VIEW "shop_events_segments" IS 'Made by sqldecomp with the prefix shop_events, for shop_events, checksum 844eae';
