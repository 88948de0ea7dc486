"""Seeded tables, ordinary and mixed. Each function makes a row from a random number generator."""

import json
import random
from datetime import datetime, timedelta

ROWS = 600


def _time(r):
    return datetime(2025, 1, 1) + timedelta(seconds=r.randrange(10**7))


def _value(r, name):
    if name.endswith(("_at", "_am")):
        return _time(r)
    if name.endswith(("_id", "_n")):
        return r.randrange(1, 5000)
    return f"{name[:3]} {r.choice('abcdef')}"


def _some(r, names):
    """Fill columns. A name that ends in ? is filled half the time."""
    chosen = (name for name in names.split() if not name.endswith("?") or r.random() < 0.5)
    return {name.rstrip("?"): _value(r, name.rstrip("?")) for name in chosen}


def _maybe(r, chance, names):
    return _some(r, names) if r.random() < chance else {}


def _by(tag, common, **kinds):
    """Make rows whose `tag` tells which other columns they fill. Earlier kinds are commoner."""

    def row(r):
        [kind] = r.choices(list(kinds), [1 / rank for rank in range(2, len(kinds) + 2)])
        return ({tag: kind} if tag else {}) | _some(r, common) | _some(r, kinds[kind])

    return row


def _with(make, *more):
    return lambda r: make(r) | {k: v for other in more for k, v in other(r).items()}


def _in_json(make, *outside):
    def row(r):
        inside = make(r)
        kept = {name: inside.pop(name) for name in outside}
        return {"loaded_at": _time(r), **kept, "payload": json.dumps(inside, default=str)}

    return row


def _orders(tag):
    shipped = "paid_at shipped_at carrier tracking_n"
    return _by(
        tag,
        "customer_id placed_at total_n coupon?",
        delivered=f"{shipped} delivered_at",
        shipped=shipped,
        placed="",
        paid="paid_at",
        cancelled="paid_at? cancelled_at cancel_reason",
        returned=f"{shipped} delivered_at returned_at return_reason",
    )


def _address(r):
    return _maybe(r, 0.6, "street city zip_n country")


def _measurements(r):
    warmth = r.gauss(15, 8)
    readings = {"celsius": warmth, "dew": warmth - r.random(), "pressure": 1000 - warmth}
    return _some(r, "station taken_at") | {k: v for k, v in readings.items() if r.random() < 0.9}


def _plans(r):
    plan = r.randrange(3)
    figures = {"seats": 1 + 10 * plan, "fee": 20 * plan, "is_free": int(not plan), "sso": plan // 2}
    return {"type": ["free", "team", "firm"][plan], **figures, **_some(r, "started_at region")}


_FIELDS = [
    f"{thing}_{detail}"
    for thing in ["page", "user", "group", "order", "site", "image", "tag", "task", "rule", "price"]
    for detail in ["title", "slug", "note?", "code", "count_n", "owner_id", "label", "path"]
]


def _maybe_rare(r):
    """Give most events a name of their own, so that they are left in `other`."""
    return {"event": f"seen.thing{r.randrange(900)}"} if r.random() < 0.7 else {}


def _dump(r):
    model = min(int(r.expovariate(0.1)), 51)
    own = " ".join(random.Random(model).sample(_FIELDS, 1 + model % 5))
    shared = (
        "created_at " * (model % 2) + "updated_at " * (model % 4 == 1) + "name" * (model % 3 > 0)
    )
    fields = json.dumps(_some(r, f"{own} {shared}"), default=str)
    return {"model": f"app.model{model}", "pk": r.randrange(999), "fields": fields}


_FLEET = _by("sort", "make", car="doors fuel", truck="axles load", bike="gears")
_TICKET = "assignee_id assigned_at"
_EVENTS = {
    "page_view": "path referrer?",
    "click": "path target",
    "purchase": "amount_n currency paid_at",
    "signup": "plan",
}


def _numbered(r):
    """Give each of many small kinds optional keys of its own, which say nothing and look alike."""
    kind = r.randrange(16)
    keys = [f"f{kind}_{n}" for n in range(4) if not n or r.random() < 0.7]
    return {"payload": json.dumps({key: r.randrange(99) for key in keys})}


STAGES = {
    "orders": _orders("status"),
    "orders_without_status": _orders(None),
    "orders_with_options": _with(_orders("status"), _address, lambda r: _maybe(r, 0.2, "gift to")),
    "orders_in_json": _in_json(_orders("status")),
    "old_orders": _by(
        "state", "total_n", delivered="shipped_at delivered_at", cancelled="cancelled_at reason"
    ),
    "bestellungen": _by(
        "zustand",
        "kunde_id summe_n",
        geliefert="versandt_am dienst geliefert_am",
        versandt="versandt_am dienst",
        offen="",
        storniert="storniert_am grund",
    ),
    "parcels": _by(
        "progress",
        "total_n",
        placed="",
        shipped="carrier tracking",
        delivered="carrier tracking signature",
        cancelled="reason",
    ),
    "tickets": _by(
        "status",
        "subject opened_at priority",
        closed=f"{_TICKET} resolved_at resolution closed_at rating?",
        open="",
        assigned=_TICKET,
        resolved=f"{_TICKET} resolved_at resolution",
        duplicate="duplicate_of_id",
    ),
    "subscriptions": _by(
        "status",
        "customer_id plan started_at",
        active="renews_at card",
        trialing="trial_ends_at",
        cancelled="cancelled_at reason",
        past_due="renews_at card retry_at attempts_n",
        paused="paused_at resumes_at",
    ),
    "payments": _by(
        "status",
        "amount_n currency created_at",
        succeeded="fee_n receipt",
        failed="failure_code failure_message",
        pending="",
        refunded="fee_n receipt refund_id",
    ),
    "jobs": _by(
        None,
        "queue queued_at",
        done="started_at worker finished_at output",
        queued="",
        running="started_at worker",
        failed="started_at worker failed_at error",
    ),
}

PLAIN = {
    "users": _with(
        lambda r: _some(r, "name joined_at phone? bio? avatar?"),
        _address,
        lambda r: _maybe(r, 0.3, "company vat_n industry"),
        lambda r: _maybe(r, 0.1, "deleted_at deleted_by_id"),
    ),
    "customers": _by(
        "country", "name joined_at street city zip_n tier", us="state", ca="province", de="", fr=""
    ),
    "accounts": _by(
        "plan",
        "name created_at",
        free="",
        pro="card billing seats_n",
        firm="card billing seats_n manager sso",
    ),
    "borrowers": _by(
        "application_type",
        "income_n debt_n grade term purpose",
        single="",
        joint="joint_income_n joint_debt_n joint_check",
    ),
    "logins": _by(
        "provider", "name joined_at seen_at locale zone theme", own="digest", google="token_n scope"
    ),
    "profiles": _in_json(lambda r: _some(r, "theme locale? font? zone? beta?") | _address(r)),
    "measurements": _measurements,
    "plans": _plans,
    "ledger": _by(None, "account posted_at", out="debit_n", into="credit_n"),
}

MIXED = {
    "events": _in_json(_by("event_type", "user_id", **_EVENTS), "event_type", "user_id"),
    "landing": _in_json(_by("name", "user_id", **_EVENTS)),
    "wide_events": _by("event_name", " ".join(f"context{n}" for n in range(60)), **_EVENTS),
    "order_events": _in_json(
        _by(
            "type",
            "order_id",
            placed="placed_at total_n",
            shipped="shipped_at carrier",
            delivered="delivered_at",
        )
    ),
    "dump": _dump,
    "numbered": _numbered,
    "audit_log": _in_json(
        _by(
            "table_name",
            "actor_id operation",
            users="name? locale joined_at",
            orders="total_n status placed_at",
            items="sku quantity_n",
        ),
        "table_name",
        "actor_id",
        "operation",
    ),
    "people": _by(
        "type",
        "name created_at",
        Customer="tier points_n",
        Employee="hired_at salary_n team",
        Manager="hired_at salary_n team budget_n",
        User="",
    ),
    "vehicles": _by(
        None,
        "make built_n status",
        car="doors_n fuel seats_n",
        truck="axles_n load_n inspected_at",
        bike="gears_n frame",
    ),
    "comments": _by(None, "body author_id", post="post_id", photo="photo_id", video="video_id"),
    "overlapping": _by(
        None,
        "created_at",
        **{f"kind{n}": " ".join(random.Random(n).sample(_FIELDS[:24], 14)) for n in range(10)},
    ),
    "long_tail": _in_json(
        lambda r: _by("event", "user_id", **_EVENTS)(r) | _maybe_rare(r), "event", "user_id"
    ),
    "notices": _by(
        "channel", "sent_at", email="subject opened_at", sms="parts_n", push="device tapped_at"
    ),
    "with_nulls": _in_json(
        lambda r: dict.fromkeys(["doors", "fuel", "axles", "load", "gears"]) | _FLEET(r), "sort"
    ),
    "products": _by(
        "category",
        "title price_n",
        book="isbn_n pages_n published_at",
        shirt="size colour",
        phone="memory_n screen colour",
    ),
    "pipeline_log": _in_json(
        _by(
            "step",
            "run_id",
            extract="source rows_n",
            transform="model seconds_n",
            load="target bytes_n",
            notify="channel recipient",
        ),
        "step",
    ),
}

_TYPES = {int: "INTEGER", float: "DOUBLE PRECISION", str: "TEXT", datetime: "TIMESTAMP"}


def create(engine, *names, rows=ROWS, seed=0):
    for name in names:
        make, r = (STAGES | PLAIN | MIXED)[name], random.Random(seed)
        made = [{"id": number, **make(r)} for number in range(rows)]
        columns = {key: _TYPES[type(value)] for row in made for key, value in row.items()}
        engine.create(name, columns, [[row.get(key) for key in columns] for row in made])
