-- Made by sqldecomp with the prefix events. Do not edit. Checksum fae6e535bdb0
{{ config(severity='warn') }}

-- Returns the rows in which a constant or always-NULL column is no longer so.

select *
from (
    select
        *,
        case when "kind" is distinct from 'refund' then 'kind' end as broken_column
    from {{ ref('events_refund') }}
) as checked
where broken_column is not null
