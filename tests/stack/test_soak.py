from tests.soak.run import Plan, soak


def test_one_of_each_fault_loses_doubles_and_leaks_nothing(tmp_path):
    outcome = soak(
        Plan(events=480, faults=13, rounds=1, events_per_second=100, patience_seconds=120), tmp_path
    )
    assert outcome.problems == []
    assert len(outcome.faults) == 13
