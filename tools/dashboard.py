"""Writes the Grafana dashboard. Grafana's own SDK builds it, so it fits Grafana's schema."""

from dataclasses import dataclass
from pathlib import Path

from grafana_foundation_sdk.builders import (
    bargauge,
    common,
    dashboard,
    prometheus,
    stat,
    timeseries,
)
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as models

PATH = Path(__file__).parents[1] / "deploy/grafana/dashboards/latticetag.json"
SOURCE = models.DataSourceRef(type_val="prometheus", uid="${datasource}")

Builder = stat.Panel | timeseries.Panel | bargauge.Panel


def metric(name: str) -> str:
    return f'latticetag_{name}{{job="$job"}}'


def rate(name: str, by: str = "") -> str:
    return f"sum{f' by ({by}) ' if by else ''}(rate({metric(name)}[$__rate_interval]))"


def quantile(share: float, histogram: str) -> str:
    return f"histogram_quantile({share}, {rate(f'{histogram}_bucket', 'le')})"


def mean(histogram: str, by: str = "") -> str:
    return f"{rate(f'{histogram}_sum', by)} / {rate(f'{histogram}_count', by)}"


@dataclass(frozen=True)
class Panel:
    kind: str
    width: int
    """Of 24."""
    title: str
    unit: str
    queries: dict[str, str]
    """By legend."""
    red_from: float | None = None
    red_below: float | None = None


LAG = f"max by (partition) ({metric('consumer_lag')})"
SILENCE = f"time() - max by (channel) ({metric('channel_last_heard_timestamp_seconds')})"
FINAL_LABELS = f"({rate('confidence_count')} + {rate('null_labels_total')})"
MODELS = f"count by (version) ({metric('model_info')})"
CHANGELOG_LAG = f"max by (instance, changelog) ({metric('changelog_lag')})"
CPU = 'rate(process_cpu_seconds_total{job="$job"}[$__rate_interval])'
MEMORY = 'process_resident_memory_bytes{job="$job"}'
PERCENTILES = {"median": 0.5, "95%": 0.95, "99%": 0.99}

ROWS = {
    "Is it keeping up?": [
        Panel("number", 3, "Lag", "short", {"events": f"sum({LAG})"}, red_from=1000),
        Panel(
            "number", 3, "Workers ready", "none", {"ready": f"sum({metric('ready')})"}, red_below=1
        ),
        Panel("lines", 6, "Lag by partition", "short", {"{{partition}}": LAG}),
        Panel(
            "stack",
            6,
            "Events a second",
            "short",
            {"{{instance}}": rate("events_total", "instance")},
        ),
        Panel(
            "lines", 6, "Audio, in times real time", "short", {"audio": rate("audio_seconds_total")}
        ),
    ],
    "How late are labels?": [
        Panel(
            "number",
            4,
            "99% of labels within",
            "s",
            {"99%": quantile(0.99, "latency_seconds")},
            red_from=2,
        ),
        Panel(
            "lines",
            10,
            "From producer to label",
            "s",
            {name: quantile(share, "latency_seconds") for name, share in PERCENTILES.items()},
        ),
        Panel(
            "stack",
            10,
            "Mean time in each stage",
            "s",
            {"{{stage}}": mean("stage_seconds", "stage")},
        ),
    ],
    "What is on air?": [
        Panel("number", 3, "Channels", "short", {"channels": f"sum({metric('channels')})"}),
        Panel(
            "stack",
            9,
            "Labels a minute",
            "short",
            {"{{label}}": f"60 * {rate('labels_total', 'label')}"},
        ),
        Panel(
            "lines",
            6,
            "Confidence",
            "percentunit",
            {"mean": mean("confidence"), "lowest tenth": quantile(0.1, "confidence")},
        ),
        Panel(
            "lines",
            6,
            "Stories closed a minute",
            "short",
            {"stories": f"60 * {rate('stories_total')}"},
        ),
    ],
    "What is failing?": [
        Panel(
            "bars",
            6,
            "Longest silent channels",
            "s",
            {"{{channel}}": f"sort_desc(topk(8, {SILENCE}))"},
            red_from=300,
        ),
        Panel(
            "stack",
            6,
            "Dead letters a minute",
            "short",
            {"{{reason}}": f"60 * {rate('dead_letters_total', 'reason')}"},
        ),
        Panel(
            "stack",
            6,
            "Share with no label",
            "percentunit",
            {"{{reason}}": f"{rate('null_labels_total', 'reason')} / scalar{FINAL_LABELS}"},
        ),
        Panel(
            "lines",
            6,
            "Rebalances and refits a minute",
            "short",
            {
                "rebalances": f"60 * {rate('rebalances_total')}",
                "refits {{outcome}}": f"60 * {rate('refits_total', 'outcome')}",
            },
        ),
    ],
    "Do the workers agree?": [
        Panel("number", 3, "Models in use", "none", {"models": f"count({MODELS})"}, red_from=2),
        Panel("bars", 7, "Workers on each model", "none", {"{{version}}": MODELS}),
        Panel("lines", 7, "Changelog lag", "short", {"{{instance}} {{changelog}}": CHANGELOG_LAG}),
        Panel(
            "lines",
            7,
            "Examples known",
            "short",
            {"{{instance}}": f"max by (instance) ({metric('examples')})"},
        ),
    ],
    "Index and resources": [
        Panel("number", 3, "Index rows", "short", {"rows": f"max({metric('index_rows')})"}),
        Panel("lines", 6, "Candidates a search", "short", {"mean": mean("search_candidates")}),
        Panel(
            "lines",
            5,
            "Share of exact searches",
            "percentunit",
            {"fallbacks": f"{rate('search_fallbacks_total')} / {rate('events_total')}"},
        ),
        Panel("lines", 5, "Cores used", "short", {"{{instance}}": f"sum by (instance) ({CPU})"}),
        Panel("lines", 5, "Memory", "bytes", {"{{instance}}": f"sum by (instance) ({MEMORY})"}),
    ],
}


def _blank(kind: str) -> Builder:
    latest = common.ReduceDataOptions().calcs(["lastNotNull"])
    if kind == "number":
        return stat.Panel().reduce_options(latest).color_mode(options.BigValueColorMode.VALUE)
    if kind == "bars":
        bars = (
            bargauge.Panel().reduce_options(latest).display_mode(options.BarGaugeDisplayMode.BASIC)
        )
        return bars.orientation(options.VizOrientation.HORIZONTAL)
    legend = common.VizLegendOptions().show_legend(True).placement(options.LegendPlacement.BOTTOM)
    graph = timeseries.Panel().legend(legend).show_points(options.VisibilityMode.NEVER)
    if kind == "stack":
        graph.stacking(common.StackingConfig().mode(options.StackingMode.NORMAL)).fill_opacity(40)
    return graph


def _thresholds(panel: Panel) -> dashboard.ThresholdsConfig:
    steps = [models.Threshold(color="green" if panel.red_below is None else "red")]
    if panel.red_from is not None:
        steps.append(models.Threshold(panel.red_from, "red"))
    if panel.red_below is not None:
        steps.append(models.Threshold(panel.red_below, "green"))
    return dashboard.ThresholdsConfig().mode(models.ThresholdsMode.ABSOLUTE).steps(steps)


def _build(panel: Panel) -> Builder:
    built = _blank(panel.kind).title(panel.title).unit(panel.unit).min(0).datasource(SOURCE)
    for letter, (legend, expression) in zip("ABC", panel.queries.items(), strict=False):
        query = prometheus.Dataquery().ref_id(letter).expr(expression).legend_format(legend)
        built.with_target(query.instant() if panel.kind in ("number", "bars") else query.range())
    return built.thresholds(_thresholds(panel)).span(panel.width).height(7)


def dashboard_json() -> str:
    jobs = (
        dashboard.QueryVariable("job")
        .id("job")
        .datasource(SOURCE)
        .query("label_values(latticetag_ready, job)")
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
    )
    board = (
        dashboard.Dashboard("latticetag").uid("latticetag").refresh("10s").time("now-30m", "now")
    )
    board.with_variable(
        dashboard.DatasourceVariable("datasource").id("datasource").type("prometheus")
    )
    board.with_variable(jobs).tooltip(models.DashboardCursorSync.CROSSHAIR)
    for number, (question, panels) in enumerate(ROWS.items(), 1):
        board.with_row(dashboard.Row(question).id(10 * number))
        for place, panel in enumerate(panels, 1):
            board.with_panel(_build(panel).id(10 * number + place))
    return JSONEncoder(sort_keys=True, indent=2).encode(board.build()) + "\n"


if __name__ == "__main__":
    PATH.write_text(dashboard_json())
