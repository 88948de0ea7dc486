-- Made by sqldecomp with the prefix events. Do not edit. Checksum 970df380b5bf
{{ config(
    materialized='view',
    post_hook="{% if target.type == 'postgres' %}alter view {{ this }} set (security_invoker = true){% endif %}"
) }}

select
    "id",
    "kind",
    "device",
    "payload"
from {{ ref('events_all') }}
where "kind" = 'visit'
