CREATE VIEW "MARTS"."ODD_DAY_2024_02_29_DIGEST_00FF"
COMMENT='Made by sqldecomp with the prefix ODD, for RAW.T, checksum 908876' AS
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
    THEN 'no_order'
    WHEN "RATIO" IS DISTINCT FROM CAST('0.1' AS DOUBLE)
    THEN 'it_s_100_c_new_x_no_ratio'
    WHEN "SCORE" IS DISTINCT FROM CAST('0.30000000000000004' AS DOUBLE)
    THEN 'it_s_100_c_new_x_ratio_0_1_no_score'
    WHEN "seen at" IS DISTINCT FROM CAST('2024-10-27 00:30:00+00:00' AS TIMESTAMPTZ)
    THEN 'score_0_30000000000000004_no_seen_at'
    WHEN "DAY" IS DISTINCT FROM CAST('2024-02-29' AS DATE)
    THEN 'seen_at_2024_10_27t00_30_00_no_day'
    WHEN "DIGEST" = x'00ff'
    THEN 'day_2024_02_29_digest_00ff'
    ELSE 'day_2024_02_29_no_digest'
  END AS "SEGMENT"
FROM "RAW"."T"
WHERE
  (
    "ID" >= 0
  );
