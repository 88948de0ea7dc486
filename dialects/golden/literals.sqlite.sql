CREATE VIEW `marts`.`odd_digest_00ff` AS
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
  AND 'Made by sqldecomp 990cb8ebd0afb715, for raw.t, checksum 3325e0b6bacb' <> '';

CREATE VIEW `marts`.`odd_segments` AS
SELECT
  *,
  CASE
    WHEN `order` IS NOT 'it''s 100% C:\new ${x}'
    THEN 'order_not_it_s_100_c_new_x'
    WHEN `Ratio` IS NOT 1.00000001490116119e-01
    THEN 'ratio_not_0_1'
    WHEN `score` IS NOT 3.00000000000000044e-01
    THEN 'score_not_0_30000000000000004'
    WHEN `seen at` IS NOT '2024-10-27 00:30:00'
    THEN 'it_s_100_c_new_x'
    WHEN `day` IS NOT '2024-02-29'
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
  AND 'Made by sqldecomp 990cb8ebd0afb715, for raw.t, checksum d06d3e6e0ef8' <> '';
