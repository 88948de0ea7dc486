CREATE SQL SECURITY INVOKER VIEW `marts`.`odd_day_2024_02_29_digest_00ff` AS
SELECT
  *
FROM `raw`.`t`
WHERE
  (
    (
      `id` >= 0
    )
    AND `order` = 'it''s 100% C:\\new ${x}'
    AND `Ratio` = 1.0000000149011612e-1
    AND `score` = 3.0000000000000004e-1
    AND `seen at` = FROM_UNIXTIME(1729989000)
    AND `day` = '2024-02-29'
    AND `digest` = x'00ff'
  )
  AND 'Made by sqldecomp 990cb8ebd0afb715, for raw.t, checksum 908876' <> '';

CREATE SQL SECURITY INVOKER VIEW `marts`.`odd_segments` AS
SELECT
  *,
  CASE
    WHEN NOT (
      `order` <=> 'it''s 100% C:\\new ${x}'
    )
    THEN 'no_order'
    WHEN NOT (
      `Ratio` <=> 1.0000000149011612e-1
    )
    THEN 'it_s_100_c_new_x_no_ratio'
    WHEN NOT (
      `score` <=> 3.0000000000000004e-1
    )
    THEN 'it_s_100_c_new_x_ratio_0_1_no_score'
    WHEN NOT (
      `seen at` <=> FROM_UNIXTIME(1729989000)
    )
    THEN 'score_0_30000000000000004_no_seen_at'
    WHEN NOT (
      `day` <=> '2024-02-29'
    )
    THEN 'seen_at_2024_10_27t00_30_00_no_day'
    WHEN `digest` = x'00ff'
    THEN 'day_2024_02_29_digest_00ff'
    ELSE 'day_2024_02_29_no_digest'
  END AS `segment`
FROM `raw`.`t`
WHERE
  (
    `id` >= 0
  )
  AND 'Made by sqldecomp 990cb8ebd0afb715, for raw.t, checksum d06d3e' <> '';
