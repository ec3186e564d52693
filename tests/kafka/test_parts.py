"""The parts of the daemon that need no broker."""

import asyncio

import pytest
import xxhash
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtstream.errors import DamagedDataError, IncompatibleDataError
from tdtstream.kafka.deployment.tuning import DEFAULT_TUNING
from tdtstream.kafka.roles.analyser.pacing import Pacer
from tdtstream.kafka.stage.assignor import Share, divide
from tdtstream.kafka.state import pieces
from tdtstream.kafka.state.pieces import Checkpoint, Layout

CHECKPOINT = Checkpoint(Layout(partitions=2), 3, 4, 5)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 12), st.lists(st.sets(st.sampled_from("abcde"), min_size=1), max_size=6))
def test_every_partition_has_one_owner_and_another_standby(count, groups):
    shares = {}
    for group in groups:
        # A member that was away comes back with its old claim.
        now = divide(range(count), {member: shares.get(member, Share()) for member in group})
        loads = [len(share.owned) for share in now.values()]
        assert max(loads) - min(loads) <= 1
        assert sorted(each for share in now.values() for each in share.owned) == [*range(count)]
        standbys = sorted(each for share in now.values() for each in share.standby)
        assert standbys == ([*range(count)] if len(group) > 1 else [])
        assert not any(set(share.owned) & set(share.standby) for share in now.values())
        again = divide(range(count), now)
        assert all(set(again[member].owned) == set(now[member].owned) for member in group)
        shares |= now


def test_a_partition_goes_to_its_standby_and_not_back_to_an_owner_that_was_away():
    shares = divide([0], {"a": Share(), "z": Share(standby=[0])})
    assert shares["z"].owned == [0]
    shares = divide([0], {"a": Share(owned=[0], given_at=1), "z": shares["z"]})
    assert (shares["z"].owned, shares["a"].standby) == ([0], [0])


@pytest.mark.parametrize("size", [0, 1, 512 << 10, (512 << 10) + 1, 3_000_000])
def test_pieces_fit_a_record_and_join_again(size):
    data = (b"0123456" * size)[:size]
    values = list(pieces.cut(CHECKPOINT, data, DEFAULT_TUNING.piece_bytes))
    parts = [pieces.decode(value, "here") for value in values]
    assert max(map(len, values)) < 600_000
    assert pieces.are_whole(parts)
    assert pieces.join(parts) == data
    assert not pieces.are_whole(parts + parts[-1:])


def test_the_first_format_of_a_piece_still_opens():
    stored = bytes.fromhex("f89ec02f8ced07460194949202010304050001c4057374617465")
    assert pieces.decode(stored, "here") == pieces.Piece(CHECKPOINT, 0, 1, b"state")


def test_any_damaged_byte_is_damage_and_a_newer_format_is_named():
    (value,) = pieces.cut(CHECKPOINT, b"state", 100)
    for place in range(len(value)):
        with pytest.raises(DamagedDataError):
            pieces.decode(value[:place] + bytes([value[place] ^ 2]) + value[place + 1 :], "here")
    newer = bytes([pieces.FORMAT_VERSION + 1]) + value[9:]
    with pytest.raises(IncompatibleDataError, match=f"format {pieces.FORMAT_VERSION + 1}"):
        pieces.decode(xxhash.xxh3_64_digest(newer) + newer, "here")


async def test_backlogs_take_turns_by_date():
    pacer, order = Pacer(), []

    async def work(partition, dates):
        for date in dates:
            await pacer.take_turn(partition, date)
            order.append(date)
        pacer.step_aside(partition)

    backlogs = {0: [1, 2, 3, 8], 1: [4, 9], 2: [5, 6, 7]}
    for partition in backlogs:
        pacer.expect(partition)
    await asyncio.gather(*(work(*each) for each in backlogs.items()))
    assert order == list(range(1, 10))


async def test_a_stalled_partition_does_not_stop_the_others():
    pacer = Pacer()
    pacer.expect(0)
    await asyncio.wait_for(pacer.take_turn(1, 5), 60)
