-- Made by sqldecomp with the prefix events. Do not edit. Checksum 0b99c5476037
{{ config(
    materialized='view',
    post_hook="{% if target.type == 'postgres' %}alter view {{ this }} set (security_invoker = true){% endif %}"
) }}

select
    *,
    case
        when "kind" = 'visit' then 'visit'
        when "kind" = 'refund' then 'refund'
        else 'order'
    end as "segment"
from {{ ref('events_all') }}
