"""Write policies.csv and customers.csv, two invented tables: python make_tables.py [FOLDER]

No column names the kinds of either. A policy's kind shows in the columns that it fills, and a
customer's only in the values.
"""

import csv
import random
import sys
from pathlib import Path

Row = dict[str, object]

POLICY_COLUMNS = (
    *("policy_id", "started", "region", "premium", "car_make", "mileage", "driver_age"),
    *("floor_area", "year_built", "alarm", "destination", "trip_days", "species", "pet_age"),
)
HABITS = {
    "occasional": (60, (1, 4), (20, 70), (0, 15), (60, 360)),
    "regular": (30, (8, 24), (25, 80), (5, 30), (1, 45)),
    "trade": (10, (10, 40), (250, 700), (10, 25), (1, 30)),
}
"""For each habit: its weight, and the ranges of orders, basket, discount and days idle."""


def policy(number: int, draw: random.Random) -> Row:
    [kind] = draw.choices(["car", "home", "travel", "pet"], [45, 30, 18, 7])
    row: Row = {
        "policy_id": f"P-{number:05}",
        "started": f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
        "region": draw.choice(["north", "south", "east", "west"]),
        "premium": draw.randint(20, 120) if kind == "travel" else draw.randint(150, 900),
        "destination": "N/A",
    }
    if kind == "car":
        row["car_make"] = draw.choice(["Fiat", "Ford", "Kia", "Volvo"])
        row["mileage"] = 1000 * draw.randint(3, 30)
        row["driver_age"] = None if draw.random() < 0.01 else draw.randint(18, 80)
    elif kind == "home":
        row["floor_area"] = draw.randint(35, 240)
        row["year_built"] = draw.randint(1900, 2022)
        row["alarm"] = draw.choice(["bell", "monitored", None])
    elif kind == "travel":
        row["destination"] = draw.choice(["Africa", "Americas", "Asia", "Europe"])
        row["trip_days"] = draw.randint(3, 30)
    else:
        row["species"] = draw.choice(["cat", "dog"])
        row["pet_age"] = draw.randint(1, 12)
    return row


def customer(number: int, draw: random.Random) -> Row:
    [habit] = draw.choices(list(HABITS.values()), [weight for weight, *_ in HABITS.values()])
    orders, basket, discount, days = (draw.randint(*bounds) for bounds in habit[1:])
    return {
        "customer_id": 1000 + number,
        "email": f"customer{number}@example.com",
        "country": draw.choice(["DE", "FR", "NL"]),
        "orders": orders,
        "basket": basket,
        "discount": discount,
        "days_idle": days,
        "revenue": orders * basket,
    }


def write_csv(rows: list[Row], columns: tuple[str, ...], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    draw = random.Random(1)
    policies = [policy(number, draw) for number in range(1, 601)]
    write_csv(policies, POLICY_COLUMNS, folder / "policies.csv")
    customers = [customer(number, draw) for number in range(1, 601)]
    write_csv(customers, tuple(customers[0]), folder / "customers.csv")
