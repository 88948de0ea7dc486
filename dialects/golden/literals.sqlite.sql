CREATE VIEW `marts`.`odd_day_2024_02_29_digest_00ff` AS
SELECT
  *
FROM `raw`.`t`
WHERE
  (
    (
      `id` >= 0
    )
    AND `order` = 'it''s 100% C:\new ${x}'
    AND `Ratio` = 1.00000001490116119e-01
    AND `score` = 3.00000000000000044e-01
    AND `seen at` = '2024-10-27 00:30:00'
    AND `day` = '2024-02-29'
    AND `digest` = x'00ff'
  )
  AND 'Made by sqldecomp 990cb8ebd0afb715, for raw.t, checksum 908876c40d3c' <> '';

CREATE VIEW `marts`.`odd_segments` AS
SELECT
  *,
  CASE
    WHEN `order` IS NOT 'it''s 100% C:\new ${x}'
    THEN 'no_order'
    WHEN `Ratio` IS NOT 1.00000001490116119e-01
    THEN 'it_s_100_c_new_x_no_ratio'
    WHEN `score` IS NOT 3.00000000000000044e-01
    THEN 'it_s_100_c_new_x_ratio_0_1_no_score'
    WHEN `seen at` IS NOT '2024-10-27 00:30:00'
    THEN 'score_0_30000000000000004_no_seen_at'
    WHEN `day` IS NOT '2024-02-29'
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
  AND 'Made by sqldecomp 990cb8ebd0afb715, for raw.t, checksum d06d3ebc5128' <> '';
