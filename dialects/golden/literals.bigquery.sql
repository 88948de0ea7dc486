CREATE VIEW `marts`.`odd_day_2024_02_29_digest_00ff`
OPTIONS (
  description='Made by sqldecomp with the prefix odd, for raw.t, checksum 908876'
) AS
SELECT
  *
FROM `raw`.`t`
WHERE
  (
    `id` >= 0
  )
  AND `order` = 'it\'s 100% C:\\new ${x}'
  AND `Ratio` = CAST('0.1' AS FLOAT64)
  AND `score` = CAST('0.30000000000000004' AS FLOAT64)
  AND `seen at` = '2024-10-27 00:30:00+00:00'
  AND `day` = '2024-02-29'
  AND `digest` = FROM_HEX('00ff');

CREATE VIEW `marts`.`odd_segments`
OPTIONS (
  description='Made by sqldecomp with the prefix odd, for raw.t, checksum d06d3e'
) AS
SELECT
  *,
  CASE
    WHEN `order` IS DISTINCT FROM 'it\'s 100% C:\\new ${x}'
    THEN 'no_order'
    WHEN (
      `Ratio` IS DISTINCT FROM CAST('0.1' AS FLOAT64) OR IS_NAN(`Ratio`)
    )
    THEN 'it_s_100_c_new_x_no_ratio'
    WHEN (
      `score` IS DISTINCT FROM CAST('0.30000000000000004' AS FLOAT64)
      OR IS_NAN(`score`)
    )
    THEN 'it_s_100_c_new_x_ratio_0_1_no_score'
    WHEN `seen at` IS DISTINCT FROM '2024-10-27 00:30:00+00:00'
    THEN 'score_0_30000000000000004_no_seen_at'
    WHEN `day` IS DISTINCT FROM '2024-02-29'
    THEN 'seen_at_2024_10_27t00_30_00_no_day'
    WHEN `digest` = FROM_HEX('00ff')
    THEN 'day_2024_02_29_digest_00ff'
    ELSE 'day_2024_02_29_no_digest'
  END AS `segment`
FROM `raw`.`t`
WHERE
  (
    `id` >= 0
  );
