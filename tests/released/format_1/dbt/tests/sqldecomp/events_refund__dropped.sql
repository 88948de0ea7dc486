-- Made by sqldecomp with the prefix events. Do not edit. Checksum b2ef8ca2fa41
{{ config(severity='error') }}

-- Returns the rows with a value in a column that the narrow model leaves out.
-- depends_on: {{ ref('events_refund') }}

select *
from (
    select
        *,
        case when "device" is not null then 'device' end as broken_column
    from {{ ref('events_has_amount') }}
    where "kind" = 'refund'
) as checked
where broken_column is not null
