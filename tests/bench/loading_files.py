"""Generated files of records, for the benchmark of loading."""

import gzip
import json
import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate, count, cycle

_THINGS = ["order", "cart", "page", "video", "search", "invoice", "ticket", "review"]
_ACTIONS = ["opened", "changed", "shared", "failed", "closed"]
_WORDS = ["alpha", "bravo", "delta", "echo", "golf", "hotel", "india", "kilo", "lima", "oscar"]
_START = datetime(2024, 1, 1, tzinfo=UTC)


def _moment(rng):
    return f"{_START + timedelta(seconds=rng.randrange(30_000_000)):%Y-%m-%dT%H:%M:%SZ}"


_VALUES = {
    "id": lambda rng: rng.randrange(1_000_000),
    "count": lambda rng: rng.randrange(50),
    "amount": lambda rng: round(rng.uniform(0, 500), 2),
    "state": lambda rng: rng.choice(_WORDS),
    "flag": lambda rng: rng.random() < 0.3,
    "at": _moment,
    "url": lambda rng: f"https://example.com/{rng.choice(_WORDS)}/{rng.randrange(10_000)}",
    "note": lambda rng: rng.choice([None, 'a "fine" café', " ".join(rng.sample(_WORDS, 6))]),
    "tags": lambda rng: rng.sample(_WORDS, rng.randrange(4)),
    "owner": lambda rng: {"id": rng.randrange(5000), "role": rng.choice(_WORDS)},
    "items": lambda rng: [
        {"sku": f"S{rng.randrange(900)}", "price": round(rng.uniform(1, 90), 2)}
        for _ in range(rng.randint(1, 3))
    ],
}


def events():
    """Yield lines of 40 types: one envelope, and a payload of 6 to 14 keys, a quarter optional."""
    rng, payloads = random.Random(0), {}
    for thing in _THINGS:
        keys = [(f"{thing}_{kind}", make) for kind, make in _VALUES.items()]
        keys += [(f"{word}_{kind}", make) for word in _WORDS[:6] for kind, make in _VALUES.items()]
        for action in _ACTIONS:
            chosen = rng.sample(keys[:11], 4) + rng.sample(keys[11:], rng.randint(2, 10))
            payloads[f"{thing}.{action}"] = [(*key, rng.choice([1, 1, 1, 0.6])) for key in chosen]
    types, weights = [*payloads], [*accumulate(1 / n for n in range(3, 3 + len(payloads)))]
    while True:
        [type] = rng.choices(types, cum_weights=weights)
        user = rng.randrange(20_000)
        event = {
            "id": f"{rng.getrandbits(128):032x}",
            "type": type,
            "created_at": _moment(rng),
            "actor": {"id": user, "login": f"user{user}", "admin": user % 50 == 0},
            "context": {"os": rng.choice(["ios", "android", "web"]), "build": rng.randrange(90)},
            "payload": {k: make(rng) for k, make, share in payloads[type] if rng.random() < share},
        }
        if rng.random() < 0.3:
            event["org"] = {"id": user % 300, "plan": rng.choice(["free", "team"])}
        yield json.dumps(event, separators=(",", ":")) + "\n"


def public_records(data):
    """Yield lines drawn at random from FHIR, StatsBomb and webhooks, which share few keys."""
    texts = (
        (gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes()).decode()
        for file in (*sorted((data / "fhir").iterdir()), data / "webhooks.jsonl.gz")
    )
    lines = [line for text in texts for line in text.split("\n") if line]
    lines += map(json.dumps, json.loads(gzip.decompress((data / "statsbomb.json.gz").read_bytes())))
    rng = random.Random(0)
    while True:
        yield rng.choice(lines) + "\n"


def github_events(data):
    """Yield the public GitHub events, over and over."""
    hours = (gzip.decompress(file.read_bytes()) for file in sorted((data / "github").iterdir()))
    return cycle([line.decode() + "\n" for hour in hours for line in hour.splitlines()])


def holdings():
    """Yield the elements of a fund's bonds and forwards."""
    rng = random.Random(0)
    for number in count():
        if number % 3:
            paid = "".join(f"<coupon>{rng.uniform(0, 9):.3f}</coupon>" for _ in range(number % 4))
            detail = f"<bond><maturity>20{rng.randrange(25, 60)}-06-30</maturity>{paid}</bond>"
        else:
            detail = f'<forward sold="{rng.choice(["USD", "EUR"])}" rate="{rng.random():.6f}"/>'
        yield f"""  <holding id="{number:09}">
    <name>Issuer {rng.randrange(5000)} &amp; Sons</name>
    <isin>US{rng.getrandbits(40):010X}</isin>
    <description>{rng.randbytes(40).hex(" ", 4)}</description>
    <balance>{rng.uniform(1, 1e6):.2f}</balance>
    <units>{rng.randrange(1, 10_000)}</units>
    <issuer category="{rng.choice(["CORP", "GOV", "MUN"])}"><country>US</country></issuer>
    {detail}
  </holding>
"""


def write(path, records, megabytes):
    """Write records until the file has the size, and return how many it took."""
    xml, size, written = path.suffix == ".xml", 0, 0
    with path.open("w", encoding="utf-8") as file:
        file.write('<filing xmlns="urn:example:filing"><period>2024-03-31</period>\n' * xml)
        while size < megabytes * 10**6:
            size += file.write(next(records))
            written += 1
        file.write("</filing>\n" * xml)
    return written
