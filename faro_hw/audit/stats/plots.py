"""The tallies as one picture."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from faro_common.cards import RANKS
from faro_common.errors import InputError
from faro_common.files import atomic_write
from faro_hw.audit.stats import distributions
from faro_hw.audit.stats.significance import expected_neighbours
from faro_hw.audit.stats.tallies import ARRANGEMENTS, Tallies

_FORMATS = ("png", "svg", "pdf")
_COLOURS = ("#0072b2", "#e69f00")  # Told apart with any kind of colour blindness.
_MOST_OPERATORS = 8


def save_plots(tallies: Tallies, title: str, out: Path) -> None:
    form = out.suffix.lower().lstrip(".")
    if form not in _FORMATS:
        raise InputError(f"{out}: the plots' name must end in .png, .svg or .pdf.")
    figure = Figure(figsize=(12, 11), layout="constrained")
    figure.suptitle(title, fontsize="x-large")
    panels = (_doublets, _doublets_by_deal, _ranks, _neighbours, _runs, _operators)
    for axes, draw in zip(figure.subplots(3, 2).flat, panels, strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        draw(axes, tallies)
    with atomic_write(out) as draft:
        figure.savefig(draft, format=form)


def _doublets(axes: Axes, tallies: Tallies) -> None:
    deals = Counter(tallies.doublets.values())
    counts = range(max([6, *deals]) + 1)
    expected = [distributions.doublets()[count] * deals.total() for count in counts]
    _bars(axes, list(map(str, counts)), {"seen": [deals[n] for n in counts], "expected": expected})
    axes.set(title="Doublets in a deal", xlabel="doublets", ylabel="deals")


def _doublets_by_deal(axes: Axes, tallies: Tallies) -> None:
    _by_deal(axes, tallies.doublets)
    axes.set(title="Doublets, deal by deal", ylabel="doublets")


def _ranks(axes: Axes, tallies: Tallies) -> None:
    won, lost = ([fates[rank] for rank in RANKS] for fates in (tallies.wins, tallies.losses))
    _bars(axes, RANKS, {"won": won, "lost": lost})
    axes.set(title="Wins and losses by rank, without doublets", ylabel="turns")


def _neighbours(axes: Axes, tallies: Tallies) -> None:
    seen = [tallies.neighbours[name] for name in ARRANGEMENTS]
    expected = [expected_neighbours(tallies, name) for name in ARRANGEMENTS]
    _bars(axes, list(ARRANGEMENTS), {"seen": seen, "expected": expected})
    axes.set(title="Pairs of cards kept from the deal before", ylabel="pairs")


def _runs(axes: Axes, tallies: Tallies) -> None:
    _by_deal(axes, {run.deal: run.length for run in tallies.runs})
    axes.set(title="Longest run kept from the deal before", ylabel="cards")


def _operators(axes: Axes, tallies: Tallies) -> None:
    ranked = sorted(tallies.operators.items(), key=lambda pair: -pair[1].corrections)
    shown = dict(ranked[:_MOST_OPERATORS])
    corrections = [theirs.corrections for theirs in shown.values()]
    undos = [theirs.undos for theirs in shown.values()]
    # By badge, since the plot's font may lack the letters of a name.
    badges = [name.rpartition("(")[2].rstrip(")") for name in shown]
    _bars(axes, badges, {"corrections": corrections, "undos": undos})
    axes.set(title="Corrections by operator", ylabel="made")


def _bars(axes: Axes, labels: Sequence[str], series: Mapping[str, Sequence[float]]) -> None:
    tallest = max((height for heights in series.values() for height in heights), default=0)
    if not tallest:
        _leave_empty(axes)
        return
    for shift, colour, (name, heights) in zip((-0.2, 0.2), _COLOURS, series.items(), strict=True):
        axes.bar([at + shift for at in range(len(labels))], heights, 0.4, color=colour, label=name)
    axes.set_xticks(range(len(labels)), labels)
    axes.set_ylim(0, tallest * 1.2)
    axes.legend(frameon=False, ncols=2, loc="upper right")


def _by_deal(axes: Axes, values: Mapping[int, int]) -> None:
    if not values:
        _leave_empty(axes)
        return
    axes.plot(list(values), list(values.values()), ".", color=_COLOURS[0], clip_on=False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="deal", ylim=(0, max(values.values()) + 1))


def _leave_empty(axes: Axes) -> None:
    axes.set(xticks=[], yticks=[])
    axes.text(0.5, 0.5, "nothing to show", ha="center", color="grey")
