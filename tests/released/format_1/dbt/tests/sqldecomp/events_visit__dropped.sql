-- Made by sqldecomp with the prefix events. Do not edit. Checksum 8b0b73e6b906
{{ config(severity='error') }}

-- Returns the rows with a value in a column that the narrow model leaves out.
-- depends_on: {{ ref('events_visit') }}

select *
from (
    select
        *,
        case when "amount" is not null then 'amount' end as broken_column
    from {{ ref('events_all') }}
    where "kind" = 'visit'
) as checked
where broken_column is not null
