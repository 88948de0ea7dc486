"""Write two months of events whose payloads are JSON: python make_events.py [FOLDER]

In February there are two new types, a key has a new name, a type is retired, and one amount
is "n/a". landing.csv has some of January's as a loader would leave them.
"""

import csv
import json
import random
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

Payloads = Mapping[str, tuple[int, Callable[[random.Random], dict[str, Any]]]]
"""For each type: its weight, and how to draw a payload."""


def _purchase(coupon: str) -> Callable[[random.Random], dict[str, Any]]:
    return lambda draw: {
        "amount": draw.randint(500, 9000) / 100,
        "card": {"brand": draw.choice(["visa", "amex"])},
        coupon: draw.choice(["WELCOME", "WINTER"]),
    }


JANUARY: Payloads = {
    "page_view": (45, lambda draw: {"path": draw.choice(["/", "/cart", "/help"])}),
    "search": (20, lambda draw: {"terms": draw.choice(["tea", "mug"]), "hits": draw.randint(0, 9)}),
    "purchase": (20, _purchase("coupon")),
    "refund": (7, lambda draw: {"amount": draw.randint(500, 9000) / 100, "reason": "damaged"}),
    "poll_answer": (8, lambda draw: {"score": draw.randint(1, 5)}),
}
FEBRUARY: Payloads = {
    **{name: kind for name, kind in JANUARY.items() if name != "poll_answer"},
    "purchase": (20, _purchase("couponCode")),
    "signup": (5, lambda draw: {"plan": draw.choice(["free", "pro"])}),
    "gift_sent": (3, lambda draw: {"wrapped": draw.random() < 0.5}),
}


def make_month(month: int, payloads: Payloads, rows: int = 400) -> list[dict[str, Any]]:
    draw = random.Random(month)
    types = draw.choices(list(payloads), [weight for weight, _ in payloads.values()], k=rows)
    return [
        {
            "event_id": 100_000 * month + number,
            "day": f"2025-{month:02}-{1 + 28 * number // rows:02}",
            "event_type": name,
            "payload": payloads[name][1](draw),
        }
        for number, name in enumerate(types)
    ]


def spoil_an_amount(events: list[dict[str, Any]]) -> None:
    next(e for e in events if e["event_type"] == "refund")["payload"]["amount"] = "n/a"


def as_landed(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Put each event whole into one column, and deliver every fiftieth twice."""
    deliveries = sorted(events + events[::50], key=lambda event: event["event_id"])
    return [
        {
            "id": number,
            "loaded_at": f"{event['day']} 06:{number % 60:02}:00",
            "payload": {"id": event["event_id"], "type": event["event_type"], **event["payload"]},
        }
        for number, event in enumerate(deliveries, start=1)
    ]


def write_csv(events: list[dict[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(events[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(event | {"payload": json.dumps(event["payload"])} for event in events)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    february = make_month(2, FEBRUARY)
    spoil_an_amount(february)
    write_csv(make_month(1, JANUARY), folder / "events_january.csv")
    write_csv(as_landed(make_month(1, JANUARY, 200)), folder / "landing.csv")
    write_csv(february, folder / "events_february.csv")
