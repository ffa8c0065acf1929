from vision.capture.cameras import Frame
from vision.capture.frame_rate import FrameRateMonitor


def test_a_camera_that_slows_down_is_warned_of_until_it_recovers():
    monitor, index, time_s, warnings = FrameRateMonitor(), 0, 0.0, []
    for fps, fresh_every in [(30, 1), (7.5, 1), (30, 1), (30, 3), (15, 1)]:
        for _ in range(round(21 * fps)):
            index, time_s = index + 1, time_s + 1 / fps
            monitor.see(Frame(None, index, time_s, frozen=index % fresh_every > 0))
        warnings.append(monitor.warning)
    assert [warning is not None for warning in warnings] == [False, True, False, True, False]
    assert warnings[1].startswith("The camera gives 7 new pictures a second. At under 12")


def test_frames_that_the_computer_drops_do_not_count():
    monitor = FrameRateMonitor()
    for index in range(0, 330, 6):
        monitor.see(Frame(None, index, index / 30))
    assert monitor.warning.startswith(
        "This computer looks at 5 of the camera's 30 pictures a second."
    )
