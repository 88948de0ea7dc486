CREATE VIEW "marts"."odd_digest_00ff"
SQL SECURITY INVOKER AS
(
  SELECT
    *
  FROM "raw"."t"
  WHERE
    (
      "id" >= 0
    )
    AND "order" = 'it''s 100% C:\\new ${x}'
    AND "Ratio" = 1.0000000149011612e-1
    AND "score" = 3.0000000000000004e-1
    AND "seen at" = toDateTime64('2024-10-27 00:30:00', 0, 'UTC')
    AND "day" = toDate32('2024-02-29')
    AND "digest" = unhex('00ff')
) COMMENT 'Made by sqldecomp with the prefix odd, for raw.t, checksum 3325e0';

CREATE VIEW "marts"."odd_segments"
SQL SECURITY INVOKER AS
(
  SELECT
    *,
    CASE
      WHEN (
        "order" <> 'it''s 100% C:\\new ${x}' OR "order" IS NULL
      )
      THEN 'order_not_it_s_100_c_new_x'
      WHEN (
        (
          "Ratio" <> 1.0000000149011612e-1 OR "Ratio" IS NULL
        ) OR isNaN("Ratio")
      )
      THEN 'ratio_not_0_1'
      WHEN (
        (
          "score" <> 3.0000000000000004e-1 OR "score" IS NULL
        ) OR isNaN("score")
      )
      THEN 'score_not_0_30000000000000004'
      WHEN (
        "seen at" <> toDateTime64('2024-10-27 00:30:00', 0, 'UTC') OR "seen at" IS NULL
      )
      THEN 'it_s_100_c_new_x'
      WHEN (
        "day" <> toDate32('2024-02-29') OR "day" IS NULL
      )
      THEN 'day_not_2024_02_29'
      WHEN "digest" = unhex('00ff')
      THEN 'digest_00ff'
      ELSE 'digest_not_00ff'
    END AS "segment"
  FROM "raw"."t"
  WHERE
    (
      "id" >= 0
    )
) COMMENT 'Made by sqldecomp with the prefix odd, for raw.t, checksum d06d3e';
