from stylestream.kafka.lag import Position
from stylestream.runtimes.cluster.health import Health


def test_health_is_progress_on_its_own_partitions_or_no_lag():
    now = 0
    health = Health(60, clock=lambda: now)
    health.assigned = {("photos", 0)}

    def well_after(seconds, own, others):
        nonlocal now
        now += seconds
        health.observe([Position("photos", 0, own, 0, 10), Position("photos", 1, others, 0, 99)])
        return health.is_well

    assert well_after(50, own=0, others=0)
    assert not well_after(50, own=0, others=5)
    assert well_after(50, own=1, others=5)
    assert well_after(500, own=10, others=5)
    assert well_after(500, own=10, others=5)
