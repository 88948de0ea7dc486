-- Made by sqldecomp with the prefix events. Do not edit. Checksum b4c22a119f01
{{ config(
    materialized='view',
    post_hook="{% if target.type == 'postgres' %}alter view {{ this }} set (security_invoker = true){% endif %}"
) }}

select *
from {{ ref('events_all') }}
where "kind" is distinct from 'visit'
