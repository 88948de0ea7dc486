-- Made by sqldecomp with the prefix events. Do not edit. Checksum 897b2d31f1ea
{{ config(severity='warn') }}

-- Returns the rows in which a constant or always-NULL column is no longer so.

select *
from (
    select
        *,
        case when "kind" is distinct from 'order' then 'kind' end as broken_column
    from {{ ref('events_order') }}
) as checked
where broken_column is not null
