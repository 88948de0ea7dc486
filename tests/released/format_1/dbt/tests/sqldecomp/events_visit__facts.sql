-- Made by sqldecomp with the prefix events. Do not edit. Checksum 5b92de8d3fd1
{{ config(severity='warn') }}

-- Returns the rows in which a constant or always-NULL column is no longer so.

select *
from (
    select
        *,
        case when "kind" is distinct from 'visit' then 'kind' end as broken_column
    from {{ ref('events_visit') }}
) as checked
where broken_column is not null
