CREATE SQL SECURITY INVOKER VIEW `marts`.`odd_digest_00ff` AS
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
  AND 'Made by sqldecomp 990cb8ebd0afb715, for raw.t, checksum 3325e0' <> '';

CREATE SQL SECURITY INVOKER VIEW `marts`.`odd_segments` AS
SELECT
  *,
  CASE
    WHEN NOT (
      `order` <=> 'it''s 100% C:\\new ${x}'
    )
    THEN 'order_not_it_s_100_c_new_x'
    WHEN NOT (
      `Ratio` <=> 1.0000000149011612e-1
    )
    THEN 'ratio_not_0_1'
    WHEN NOT (
      `score` <=> 3.0000000000000004e-1
    )
    THEN 'score_not_0_30000000000000004'
    WHEN NOT (
      `seen at` <=> FROM_UNIXTIME(1729989000)
    )
    THEN 'it_s_100_c_new_x'
    WHEN NOT (
      `day` <=> '2024-02-29'
    )
    THEN 'day_not_2024_02_29'
    WHEN `digest` = x'00ff'
    THEN 'digest_00ff'
    ELSE 'digest_not_00ff'
  END AS `segment`
FROM `raw`.`t`
WHERE
  (
    `id` >= 0
  )
  AND 'Made by sqldecomp 990cb8ebd0afb715, for raw.t, checksum d06d3e' <> '';
