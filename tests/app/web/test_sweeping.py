import asyncio
from types import SimpleNamespace

from indecision_app.web import locker


def test_a_failure_does_not_stop_uploads_being_dropped(monkeypatch):
    def runtime():
        if not attempts:
            attempts.append("failed")
            raise RuntimeError
        return SimpleNamespace(is_active_session=lambda _: False, close_session=attempts.append)

    async def serve():
        async with locker.sweeping(None):
            for _ in range(100):
                await asyncio.sleep(0.05 * (held.subject is not None))

    attempts, held = [], locker.Locker(subject=object())
    monkeypatch.setattr(locker, "_LOCKERS", {"visitor": held})
    monkeypatch.setattr(locker, "SWEEP_SECONDS", 0.01)
    monkeypatch.setattr(locker.time, "monotonic", lambda real=locker.time.monotonic: real() + 1000)
    monkeypatch.setattr(locker.st.runtime, "get_instance", runtime)
    asyncio.run(serve())
    assert (attempts, held.subject) == (["failed", "visitor"], None)
