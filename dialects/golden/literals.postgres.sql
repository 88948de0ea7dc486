CREATE VIEW "marts"."odd_digest_00ff"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *
FROM "raw"."t"
WHERE
  (
    "id" >= 0
  )
  AND "order" = 'it''s 100% C:\new ${x}'
  AND "Ratio" = CAST('0.1' AS REAL)
  AND "score" = CAST('0.30000000000000004' AS DOUBLE PRECISION)
  AND "seen at" = '2024-10-27 00:30:00+00:00'
  AND "day" = '2024-02-29'
  AND "digest" = DECODE('00ff', 'hex');
COMMENT ON VIEW "marts"."odd_digest_00ff" IS 'Made by sqldecomp with the prefix odd, for raw.t, checksum 3325e0';

CREATE VIEW "marts"."odd_segments"
WITH (
  security_invoker=TRUE
) AS
SELECT
  *,
  CASE
    WHEN "order" IS DISTINCT FROM 'it''s 100% C:\new ${x}'
    THEN 'order_not_it_s_100_c_new_x'
    WHEN "Ratio" IS DISTINCT FROM CAST('0.1' AS REAL)
    THEN 'ratio_not_0_1'
    WHEN "score" IS DISTINCT FROM CAST('0.30000000000000004' AS DOUBLE PRECISION)
    THEN 'score_not_0_30000000000000004'
    WHEN "seen at" IS DISTINCT FROM '2024-10-27 00:30:00+00:00'
    THEN 'it_s_100_c_new_x'
    WHEN "day" IS DISTINCT FROM '2024-02-29'
    THEN 'day_not_2024_02_29'
    WHEN "digest" = DECODE('00ff', 'hex')
    THEN 'digest_00ff'
    ELSE 'digest_not_00ff'
  END AS "segment"
FROM "raw"."t"
WHERE
  (
    "id" >= 0
  );
COMMENT ON VIEW "marts"."odd_segments" IS 'Made by sqldecomp with the prefix odd, for raw.t, checksum d06d3e';
