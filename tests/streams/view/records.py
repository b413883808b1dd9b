from latticetag.core.results import Label, Story


def label(id="1", channel="one", label="sport", **changes):
    given = Label(
        id,
        channel,
        0,
        True,
        0.0,
        5.0,
        0.0,
        label,
        None,
        0.9,
        {"sport": 0.9},
        ["goal"],
        "a late goal",
        "m",
        "s",
    )
    return given.to_record() | {"latency_ms": 3.0} | changes


def story(story="s", channel="one", label="sport", **changes):
    return Story(story, channel, 0.0, 75.0, 0.0, label, 0.9, ["goal"], ["1"]).to_record() | changes
