"""One deal as a single HTML page, with its pictures inside it, to keep or to print."""

import base64
from functools import partial

import jinja2

from faro_hw.audit import wording
from faro_hw.audit.deals import deal_in
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.segment import Segment, log_segment
from faro_hw.audit.reports import text
from faro_hw.audit.stored_deal import StoredDeal
from faro_hw.audit.verify.result import Verification
from faro_hw.audit.verify.verifier import verify
from faro_hw.game import deal as dealing
from faro_hw.game.book.payouts import payouts
from faro_hw.game.calls import colour_of
from faro_hw.game.money import money_text
from faro_hw.game.rules import describe

_SUIT_SIGNS = str.maketrans({"T": "10", "S": "♠", "H": "♥", "D": "♦", "C": "♣"})
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("faro_hw.audit.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_html(reader: LogReader, number: int) -> str:
    with log_segment(reader, (number, number)) as segment:
        segment.lead_in(number)
        return page(segment, deal_in(segment, number), verify(segment))


def page(segment: Segment, deal: StoredDeal, verdict: Verification) -> str:
    def picture_url(sha256: str) -> str | None:
        jpeg = segment.file(sha256, "picture")
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" if jpeg else None

    return TEMPLATES.get_template("report.html").render(
        deal=deal,
        verdict=verdict,
        details=text.details(deal),
        timeline=text.timeline(deal),
        tab=dealing.tab(deal.cards),
        doublets={turn.number for turn in dealing.turns(deal.cards) if turn.doublet},
        payouts=payouts(deal.state.book),
        results=text.results(deal),
        bank=text.bank_result(deal),
        turn_time=partial(text.turn_time, deal),
        money=money_text,
        rule_lines=describe(deal.rules),
        picture_url=picture_url,
        card_text=lambda card: card.translate(_SUIT_SIGNS),
        is_red=lambda card: colour_of(card) == "red",
        wording=wording,
    )
