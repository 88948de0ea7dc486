CREATE VIEW `events_all` AS
SELECT
  *
FROM `events`
WHERE
  'Made by sqldecomp 862417b9e7c3720b' <> '';

CREATE VIEW `events_visit` AS
SELECT
  *
FROM `events`
WHERE
  `kind` = 'visit' AND 'Made by sqldecomp 862417b9e7c3720b' <> '';

CREATE VIEW `events_has_amount` AS
SELECT
  *
FROM `events`
WHERE
  `kind` IS NOT 'visit' AND 'Made by sqldecomp 862417b9e7c3720b' <> '';

CREATE VIEW `events_refund` AS
SELECT
  *
FROM `events`
WHERE
  `kind` = 'refund' AND 'Made by sqldecomp 862417b9e7c3720b' <> '';

CREATE VIEW `events_order` AS
SELECT
  *
FROM `events`
WHERE
  (
    `kind` NOT IN ('visit', 'refund') OR `kind` IS NULL
  )
  AND 'Made by sqldecomp 862417b9e7c3720b' <> '';

CREATE VIEW `events_segments` AS
SELECT
  *,
  CASE
    WHEN `kind` = 'visit'
    THEN 'visit'
    WHEN `kind` = 'refund'
    THEN 'refund'
    ELSE 'order'
  END AS `segment`
FROM `events`
WHERE
  'Made by sqldecomp 862417b9e7c3720b' <> '';
