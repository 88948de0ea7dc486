-- Made by sqldecomp with the prefix events. Do not edit. Checksum e58c3d5d01bf
{{ config(severity='error') }}

-- Every row is in exactly one segment. Returns the models that hold the wrong rows.

with expected as (
    select
        leaf,
        count(*) as leaf_rows
    from (
        select
            case
                when "kind" = 'visit' then 'events_visit'
                when "kind" = 'refund' then 'events_refund'
                else 'events_order'
            end as leaf
        from {{ source('raw', 'events') }}
    ) as routed
    group by leaf
), counted as (
    select
        'events_visit' as model_name,
        (
            select
                coalesce(sum(leaf_rows), 0)
            from expected
            where leaf in ('events_visit')
        ) as expected_rows,
        count(*) as found_rows,
        count(case when "kind" = 'visit' then 1 end) as fitting_rows
    from {{ ref('events_visit') }}
    union all
    select
        'events_refund' as model_name,
        (
            select
                coalesce(sum(leaf_rows), 0)
            from expected
            where leaf in ('events_refund')
        ) as expected_rows,
        count(*) as found_rows,
        count(case when "kind" = 'refund' then 1 end) as fitting_rows
    from {{ ref('events_refund') }}
    union all
    select
        'events_order' as model_name,
        (
            select
                coalesce(sum(leaf_rows), 0)
            from expected
            where leaf in ('events_order')
        ) as expected_rows,
        count(*) as found_rows,
        count(case when (
            "kind" not in ('visit', 'refund') or "kind" is null
        ) then 1 end) as fitting_rows
    from {{ ref('events_order') }}
    union all
    select
        'events_segments' as model_name,
        (
            select
                coalesce(sum(leaf_rows), 0)
            from expected
        ) as expected_rows,
        count(*) as found_rows,
        count(
            case
                when "segment" = case
                    when "kind" = 'visit' then 'visit'
                    when "kind" = 'refund' then 'refund'
                    else 'order'
                end then 1
            end
        ) as fitting_rows
    from {{ ref('events_segments') }}
)
select *
from counted
where found_rows <> expected_rows or found_rows <> fitting_rows
