-- Made by sqldecomp with the prefix events. Do not edit. Checksum e29ef6e66fec
{{ config(
    materialized='view',
    post_hook="{% if target.type == 'postgres' %}alter view {{ this }} set (security_invoker = true){% endif %}"
) }}

select
    "id",
    "kind",
    "amount",
    "payload"
from {{ ref('events_has_amount') }}
where "kind" is distinct from 'refund'
