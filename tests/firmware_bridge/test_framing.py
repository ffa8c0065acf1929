import random
import re
import tracemalloc
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.framing import MAX_PAYLOAD_BYTES, FrameParser, frame
from firmware_bridge.messages import Acknowledge, Calibrate, Heartbeat, KeptReport, decode, encode

awkward_bytes = st.sampled_from(b"\xc0\xdb\xdc\xdd") | st.integers(0, 255)
payloads = st.lists(awkward_bytes, min_size=1, max_size=MAX_PAYLOAD_BYTES).map(bytes)
noise = st.lists(awkward_bytes, max_size=200).map(bytes)


@given(st.lists(st.tuples(noise, payloads), max_size=5), st.integers(1, 100))
def test_frames_come_through_any_noise_between_them_in_pieces_of_any_size(pairs, piece):
    stream = b"".join(junk + frame(payload) for junk, payload in pairs)
    whole, in_pieces = FrameParser(), FrameParser()
    found = [
        p for at in range(0, len(stream), piece) for p in in_pieces.feed(stream[at : at + piece])
    ]
    assert found == whole.feed(stream) == [payload for _, payload in pairs]
    assert in_pieces.damaged == whole.damaged


@given(payloads)
def test_any_flipped_bit_spoils_its_frame_and_no_other(payload):
    sound = frame(payload)
    for bit in range(8, 8 * len(sound) - 8):
        spoiled = (int.from_bytes(sound) ^ 1 << bit).to_bytes(len(sound))
        assert FrameParser().feed(spoiled + frame(b"next")) == [b"next"]


def test_an_overlong_frame_is_dropped_though_its_checksum_is_right():
    parser = FrameParser()
    assert parser.feed(frame(bytes(MAX_PAYLOAD_BYTES + 1))) == []
    assert parser.damaged == 1


@given(st.integers(0, 1000), st.booleans())
def test_memory_is_bounded_whatever_is_fed(seed, without_ends):
    chunk = random.Random(seed).randbytes(1024)
    if without_ends:
        chunk = chunk.replace(b"\xc0", b"\xdb")
    parser = FrameParser()
    tracemalloc.start()
    try:
        for _ in range(100):
            assert parser.feed(chunk) == []
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 50_000
    assert parser.feed(frame(b"still")) == [b"still"]


@given(st.sampled_from([b"\x01H", b"\x01R", b"\x01A", b"\x01C", b"\x02H", b""]), st.data())
def test_any_payload_decodes_to_its_own_bytes_or_to_nothing(header, data):
    size = data.draw(st.sampled_from([0, 4, 8, 20, 21]))
    payload = header + data.draw(st.binary(min_size=size, max_size=size))
    message = decode(payload)
    assert message is None or encode(message) == frame(payload)


def test_the_documented_examples_are_the_real_bytes():
    page = (Path(__file__).parents[2] / "docs/integrators/box-protocol.md").read_text()
    examples = re.findall(r"^    (c0 [0-9a-f ]+ c0)$", page, re.MULTILINE)
    assert [bytes.fromhex(example) for example in examples] == [
        encode(Heartbeat(0x5A3C0007, 192, 193, 8, 751, 750, 38, 750)),
        encode(KeptReport(0x5A3C0007, 192, 192, 2, 2, 81, 3)),
        encode(Acknowledge(0x5A3C0007, 192)),
        encode(Calibrate(38, 750)),
    ]
