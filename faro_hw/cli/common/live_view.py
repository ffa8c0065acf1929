"""The table in a terminal: a live case keep, with alerts and each part's health."""

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table as Grid
from rich.text import Text

from faro_common.cards import RANKS, Card
from faro_hw.game.deal import CARDS_OF_A_RANK, Bead
from faro_hw.records.public import PublicState
from faro_hw.service.app import Service

_SUIT_SIGNS = str.maketrans({"S": "♠", "H": "♥", "D": "♦", "C": "♣", "T": "10"})
_BEADS: dict[Bead, tuple[str, str]] = {
    "soda": ("S", "bold white"),
    "lost": ("L", "bold red"),
    "won": ("W", "bold cyan"),
    "doublet": ("D", "bold yellow"),
    "hock": ("H", "bold magenta"),
}


def live_view(service: Service) -> RenderableType:
    public = service.table.public
    alerts = [
        Text(alert.message, style="bold reverse red" if alert.holds else "yellow")
        for alert in public.alerts
    ]
    body = Group(_case_keep(public), Text(), _latest(public), *alerts, Text(), _health(service))
    title = Text(f"{public.table} · deal {public.deal} · {public.phase.upper()}")
    return Panel(body, title=title, expand=False, border_style="red" if alerts else "green")


def _case_keep(public: PublicState) -> Grid:
    grid = Grid("", box=None, padding=(0, 0, 0, 1))
    for rank in RANKS:
        grid.add_column(_shown(rank), justify="center", width=4)
    for bead in range(CARDS_OF_A_RANK):
        wires = (public.beads[rank] for rank in RANKS)
        marks = (_BEADS[wire[bead]] if bead < len(wire) else ("·", "dim") for wire in wires)
        grid.add_row("" if bead else "keep", *(Text(*mark) for mark in marks))
    left = {1: "case", 0: "dead"}
    grid.add_row("", *(left.get(CARDS_OF_A_RANK - public.cases[rank], "") for rank in RANKS))
    grid.add_row("tab", *(public.tab[rank] for rank in RANKS))
    return grid


def _latest(public: PublicState) -> Text:
    if turn := public.last_turn:
        doublet = ", a doublet" if turn.doublet else ""
        line = f"Turn {turn.turn}: {_shown(turn.loser)} loses, {_shown(turn.winner)} wins{doublet}"
    else:
        line = f"Soda: {_shown(public.cards[0])}" if public.cards else "Waiting for a pack"
    if public.last_three:
        line += f". Last three: {' '.join(map(_shown, public.last_three))}"
    if public.ranks_wanted:
        line += ". Key in the rank"
    return Text(line, style="bold")


def _health(service: Service) -> Text:
    state, keep = service.table.state, service.keep
    trouble = service.warning()
    keep_works = keep and not (keep.failure or keep.part.problem)
    answering = {*state.present, *(("lamps", "buttons") if keep_works else ())}
    health = Text()
    for part in (*state.setup.parts, "broker"):
        health.append(f"{part} ")
        if part == "camera" and state.alert("camera_unusable"):
            health.append("UNUSABLE  ", "bold red")
        else:
            health.append(*(("ok  ", "green") if part in answering else ("LOST  ", "bold red")))
    failed = any(
        alert.code == "log_failed" and not alert.seq for alert in service.table.public.alerts
    )
    health.append("log ").append(*(("FAILED", "bold red") if failed else ("ok", "green")))
    if service.feed and service.feed.dropped:
        health.append(f"  frames dropped: {service.feed.dropped}", "dim")
    return health.append(f"\n{trouble}", "yellow") if trouble else health


def _shown(card: Card) -> str:
    return card.translate(_SUIT_SIGNS)
