CREATE VIEW "MARTS"."ODD_DIGEST_00FF"
COMMENT='Made by sqldecomp with the prefix ODD, for RAW.T, checksum 3325e0' AS
SELECT
  *
FROM "RAW"."T"
WHERE
  (
    "ID" >= 0
  )
  AND "ORDER" = 'it\'s 100% C:\\new ${x}'
  AND "RATIO" = CAST('0.1' AS DOUBLE)
  AND "SCORE" = CAST('0.30000000000000004' AS DOUBLE)
  AND "seen at" = CAST('2024-10-27 00:30:00+00:00' AS TIMESTAMPTZ)
  AND "DAY" = CAST('2024-02-29' AS DATE)
  AND "DIGEST" = x'00ff';

CREATE VIEW "MARTS"."ODD_SEGMENTS"
COMMENT='Made by sqldecomp with the prefix ODD, for RAW.T, checksum d06d3e' AS
SELECT
  *,
  CASE
    WHEN "ORDER" IS DISTINCT FROM 'it\'s 100% C:\\new ${x}'
    THEN 'order_not_it_s_100_c_new_x'
    WHEN "RATIO" IS DISTINCT FROM CAST('0.1' AS DOUBLE)
    THEN 'ratio_not_0_1'
    WHEN "SCORE" IS DISTINCT FROM CAST('0.30000000000000004' AS DOUBLE)
    THEN 'score_not_0_30000000000000004'
    WHEN "seen at" IS DISTINCT FROM CAST('2024-10-27 00:30:00+00:00' AS TIMESTAMPTZ)
    THEN 'it_s_100_c_new_x'
    WHEN "DAY" IS DISTINCT FROM CAST('2024-02-29' AS DATE)
    THEN 'day_not_2024_02_29'
    WHEN "DIGEST" = x'00ff'
    THEN 'digest_00ff'
    ELSE 'digest_not_00ff'
  END AS "SEGMENT"
FROM "RAW"."T"
WHERE
  (
    "ID" >= 0
  );
