"""Small made-up lattices about a few subjects, as plain maps."""

import random
from itertools import count, islice

SUBJECTS = {
    "sport": "goal striker referee stadium league penalty coach trophy keeper season",
    "weather": "rain storm forecast cloud frost sunshine breeze thunder drizzle flood",
    "money": "bank shares inflation profit market budget loan investor pension tariff",
    "health": "doctor vaccine hospital patient nurse surgery virus clinic therapy diet",
}
COMMON = "today people said about there after with more over week report new"


def words_about(subject, rng, length=10):
    own, common = SUBJECTS[subject].split(), COMMON.split()
    return [rng.choice(own if n % 3 else common) for n in range(length)]


def examples(number=60, seed=0):
    """As (id, label, text)."""
    rng, subjects = random.Random(seed), list(SUBJECTS)
    labels = [subjects[n % len(subjects)] for n in range(number)]
    return [(f"ex{n}", label, " ".join(words_about(label, rng))) for n, label in enumerate(labels)]


def lattice(words, rng):
    """Each word competes with a less likely one."""
    rivals = [rng.choice(COMMON.split()) for _ in words]
    steps = [step for step in range(len(words)) for _ in range(2)]
    return {
        "words": [word for pair in zip(words, rivals, strict=True) for word in pair],
        "source": steps,
        "target": [step + 1 for step in steps],
        "word": list(range(len(steps))),
        "score": [-0.25, -2.0] * len(words),
        "times": [step / 4 for step in range(len(words) + 1)],
    }


def event(channel, number, **content):
    place = {"id": f"s{number}", "start": 3.0 * number, "end": 3.0 * number + 2.5}
    return {"version": 1, "channel": channel, **place, **content}


def broadcasts(number, channels=24, partitions=4, seed=0):
    """As (partition, key, event). Each channel changes its subject every seven segments."""
    return list(islice(endless_broadcasts(channels, partitions, seed), number))


def endless_broadcasts(channels, partitions, seed=0):
    rng, subjects = random.Random(seed), list(SUBJECTS)
    for number in count():
        for channel in range(channels):
            words = words_about(subjects[(channel + number // 7) % len(subjects)], rng)
            name = f"channel{channel}"
            yield channel % partitions, name, event(name, number, lattice=lattice(words, rng))
