import subprocess
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from memarch import Memarch
from tests.support.homes import python, texts

SLOTS = {
    "I live in {}": ["Porto", "Ghent", "Osaka", "Denver", "Nairobi"],
    "My sister lives in {}": ["Porto", "Tallinn", "Quito"],
    "My editor is {}": ["Vim", "Zed", "Emacs", "Helix"],
    "I work at {}": ["Initech", "Globex", "Hooli"],
    "The dev server listens on port {}": ["3000", "3001", "8080"],
}
updates = st.sampled_from(list(SLOTS)).flatmap(lambda slot: st.tuples(st.just(slot), st.sampled_from(SLOTS[slot])))
domains = (f"example{n}" for n in count())


def save_all(memarch, dated):
    domain = next(domains)
    verdicts = [
        memarch.save(slot.format(value), at=f"2026-05-{day + 1:02}", domain=domain) for day, (slot, value) in dated
    ]
    return domain, verdicts


@given(st.lists(updates, min_size=2, max_size=10).flatmap(lambda made: st.permutations(list(enumerate(made)))))
def test_in_any_order_of_arrival_each_slot_holds_only_its_latest_value(memarch, arrivals):
    domain, _ = save_all(memarch, arrivals)
    latest = dict(update for _, update in sorted(arrivals))
    assert texts(memarch, domain=domain) == sorted(slot.format(value) for slot, value in latest.items())


@given(st.lists(updates, min_size=1, max_size=6), updates, st.integers(0, 9))
def test_undo_restores_what_was_current(memarch, earlier, update, day):
    domain, _ = save_all(memarch, [(2 * n + 1, one) for n, one in enumerate(earlier)])
    before = memarch.call("list_memories", {"domain": domain})
    verdict = memarch.save(update[0].format(update[1]), at=f"2026-05-{2 * day + 1:02}", domain=domain)
    if verdict.outcome != "duplicate":
        restored = memarch.call("undo_save", {"id": verdict.id})["restored"]
        assert [memory["id"] for memory in restored] == verdict.retired
        assert memarch.call("list_memories", {"domain": domain}) == before


def test_two_processes_saving_the_same_facts_leave_one_of_each(home):
    code = """
from memarch import Memarch
with Memarch() as memarch:
    memarch.save("I play the cello", domain="warm")
    print(flush=True)
    input()
    for n in range(25):
        memarch.save("I live in Porto", domain=f"race{n}")
"""
    savers = [python(code, stdin=subprocess.PIPE) for _ in range(2)]
    for saver in savers:
        saver.stdout.readline()
    for saver in savers:
        print(file=saver.stdin, flush=True)
    for saver in savers:
        saver.communicate(timeout=100)
        assert saver.returncode == 0
    with Memarch(home) as memarch:
        counts = memarch.call("memory_stats")["counts"]
    assert (counts["memories"], counts["history"]) == (26, 0)
