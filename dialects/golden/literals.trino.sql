CREATE VIEW "marts"."odd_digest_00ff"
COMMENT 'Made by sqldecomp with the prefix odd, for raw.t, checksum 3325e0'
SECURITY INVOKER AS
SELECT
  *
FROM "raw"."t"
WHERE
  (
    "id" >= 0
  )
  AND "order" = 'it''s 100% C:\new ${x}'
  AND "Ratio" = CAST('0.1' AS REAL)
  AND "score" = CAST('0.30000000000000004' AS DOUBLE)
  AND "seen at" = CAST('2024-10-27 00:30:00+00:00' AS TIMESTAMP(12) WITH TIME ZONE)
  AND "day" = CAST('2024-02-29' AS DATE)
  AND "digest" = x'00ff';

CREATE VIEW "marts"."odd_segments"
COMMENT 'Made by sqldecomp with the prefix odd, for raw.t, checksum d06d3e'
SECURITY INVOKER AS
SELECT
  *,
  CASE
    WHEN "order" IS DISTINCT FROM 'it''s 100% C:\new ${x}'
    THEN 'order_not_it_s_100_c_new_x'
    WHEN (
      "Ratio" IS DISTINCT FROM CAST('0.1' AS REAL) OR IS_NAN("Ratio")
    )
    THEN 'ratio_not_0_1'
    WHEN (
      "score" IS DISTINCT FROM CAST('0.30000000000000004' AS DOUBLE) OR IS_NAN("score")
    )
    THEN 'score_not_0_30000000000000004'
    WHEN "seen at" IS DISTINCT FROM CAST('2024-10-27 00:30:00+00:00' AS TIMESTAMP(12) WITH TIME ZONE)
    THEN 'it_s_100_c_new_x'
    WHEN "day" IS DISTINCT FROM CAST('2024-02-29' AS DATE)
    THEN 'day_not_2024_02_29'
    WHEN "digest" = x'00ff'
    THEN 'digest_00ff'
    ELSE 'digest_not_00ff'
  END AS "segment"
FROM "raw"."t"
WHERE
  (
    "id" >= 0
  );
