"""Generated event tables with a weekly cycle, a swinging mix, and faults to plant on one day."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta

import duckdb
import numpy as np
import pyarrow as pa

START = datetime(2025, 1, 6)
COUNTRIES = ["DE", "FR", "GB", "JP", "US"]


@dataclass
class Day:
    start: datetime
    rows: list[dict]

    @property
    def window(self):
        return {"since": self.start, "until": self.start + timedelta(days=1)}

    def of(self, kind):
        return [row for row in self.rows if row["event_type"] == kind]


def history(seed, days, rows=600):
    """Make days whose volume, mix, amounts and optional keys swing, each seed in its own way."""
    random = np.random.default_rng(seed)
    kinds = [
        "page_view",
        "purchase",
        "search",
        *(f"step_{n}" for n in range(random.integers(1, 7))),
    ]
    base = np.array([6, 2, 2, *random.uniform(0.03, 1.5, len(kinds) - 3)])
    weekend, at_weekends = random.uniform(0.25, 1.5), random.normal(0, 0.4, len(kinds))
    noise, swing, memory = (
        random.uniform(0.03, 0.25),
        random.uniform(0.1, 0.4),
        random.uniform(0, 0.8),
    )
    growth, repeats = random.uniform(-0.003, 0.008), random.choice([0, 0.005, 0.02])
    mood, serial, made = np.zeros(len(kinds) + 3), 0, []
    for number in range(days):
        start = START + timedelta(days=number)
        is_weekend = start.weekday() >= 5
        mood = memory * mood + random.normal(0, swing * np.sqrt(1 - memory**2), len(mood))
        *of_kinds, dearer, coupons, abroad = mood
        shares = base * np.exp(np.array(of_kinds) + is_weekend * at_weekends)
        size = rows * weekend**is_weekend * np.exp(growth * number + random.normal(0, noise))
        countries = np.array([1, 1, 1, 1, 4 * np.exp(abroad)])
        size, own = random.poisson(size), []
        for second, kind, country, chance, amount in zip(
            np.sort(random.integers(0, 86_400, size)).tolist(),
            random.choice(kinds, size, p=shares / shares.sum()).tolist(),
            random.choice(COUNTRIES, size, p=countries / countries.sum()).tolist(),
            random.random(size).tolist(),
            np.ceil(random.lognormal(3 + dearer, 0.6, size)).astype(int).tolist(),
            strict=True,
        ):
            serial += 1
            at = start + timedelta(seconds=second)
            payload = {"sent": 1_736_000_000 + 86_400 * number + second, "seen": serial // 7}
            if kind == "purchase":
                payload |= {"amount": amount}
                payload["items"] = [{"sku": f"s{n}", "price": 2 + n} for n in range(1 + serial % 3)]
                payload |= {"coupon": "spring"} if chance < 0.3 * np.exp(coupons) else {}
            else:
                payload[f"{kind}_ms"] = amount * 10
            row = {"event_id": f"e{serial}", "created_at": at, "event_type": kind}
            own.append(row | {"country": country, "batch": number, "payload": payload})
        again = random.random(size) < repeats * random.uniform(0, 2)
        made.append(Day(start, own + [row for row, twice in zip(own, again, strict=True) if twice]))
    return made


def write(path, days):
    """Make the table `events` anew."""
    rows = [row | {"payload": json.dumps(row["payload"])} for day in days for row in day.rows]
    with duckdb.connect(str(path)) as database:
        database.register("made", pa.Table.from_pylist(rows))
        database.execute(
            "CREATE OR REPLACE TABLE events AS "
            "SELECT * REPLACE (payload::JSON AS payload) FROM made"
        )
    return str(path)


def _with_purchases(day, change):
    def changed(row):
        payload = json.loads(json.dumps(row["payload"]))
        change(payload)
        return row | {"payload": payload}

    rows = [changed(row) if row["event_type"] == "purchase" else row for row in day.rows]
    return Day(day.start, rows)


def _with_items(change):
    return lambda day: _with_purchases(day, lambda p: [change(item) for item in p["items"]])


def _one_unread_amount(day):
    odd = day.of("purchase")[0]
    odd = odd | {"event_id": "odd", "payload": odd["payload"] | {"amount": "n/a"}}
    return Day(day.start, [*day.rows, odd])


FAULTS = {
    "a price gets a fraction": (_with_items(lambda i: i.update(price=2.5)), "changed type"),
    "a price is renamed": (_with_items(lambda i: i.update(cost=i.pop("price"))), "renamed key"),
    "a price turns to text": (_with_items(lambda i: i.update(price="two")), "changed type"),
    "one amount is unread": (_one_unread_amount, "changed type"),
    "the day has 14 rows": (lambda d: Day(d.start, d.rows[:: len(d.rows) // 14][:14]), "volume"),
    "a kind stops": (
        lambda d: Day(d.start, [row for row in d.rows if row["event_type"] != "search"]),
        "retired",
    ),
    "a fifth comes twice": (lambda d: Day(d.start, [*d.rows, *d.rows[::5]]), "repeats"),
}
"""Each changes one day, and must fail with that finding."""
