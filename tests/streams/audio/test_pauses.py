import numpy as np
import pytest

from latticetag.streams.audio.pauses import FRAME, LONGEST, clips
from latticetag.streams.audio.pcm import BYTES_PER_SECOND, SAMPLE_RATE


def sound(*stretches, volume=3000, noise=0):
    """Seconds of sound and of pause, in turn."""
    rng = np.random.default_rng(0)
    is_on = np.concatenate(
        [np.full(round(length * SAMPLE_RATE), n % 2 == 0) for n, length in enumerate(stretches)]
    )
    samples = is_on * rng.normal(0, volume, len(is_on)) + rng.normal(0, noise, len(is_on))
    return samples.astype("<i2").tobytes()


@pytest.mark.parametrize(("volume", "noise"), [(3000, 0), (40, 0), (3000, 300)])
def test_cuts_fall_in_the_pauses_at_any_volume_and_in_noise(volume, noise):
    first, second, third = clips([sound(6, 0.5, 7, 0.5, 3, volume=volume, noise=noise)])
    assert 6 < first.end <= second.start < 6.5
    assert 13.5 < second.end <= third.start < 14
    assert third.end == pytest.approx(17)


def test_a_breath_does_not_end_a_short_clip_but_a_long_pause_does():
    first, second = clips([sound(2, 0.4, 1, 2, 1)])
    assert first.end == pytest.approx(4.4, abs=0.1)
    assert second.start == pytest.approx(5.2, abs=0.1)


def test_sound_with_no_pause_is_cut_at_its_quietest_moment_and_none_is_lost():
    audio = sound(9, 0.1, 50.9)
    found = list(clips([audio]))
    assert found[0].end == pytest.approx(9.05, abs=0.15)
    assert max(clip.end - clip.start for clip in found) <= LONGEST * FRAME
    assert b"".join(clip.pcm for clip in found) == audio


def test_silence_and_clicks_give_no_clips():
    assert list(clips([sound(0, 20, 0.05, 20, noise=1)])) == []


def test_a_clip_holds_the_audio_of_its_times_however_that_arrives():
    audio = sound(0, 30, 6, 4, 2)
    found = list(clips(audio[at : at + 777] for at in range(0, len(audio), 777)))
    assert found == list(clips([audio]))
    assert [round(clip.start) for clip in found] == [30, 40]
    for clip in found:
        assert audio[round(clip.start * BYTES_PER_SECOND) :].startswith(clip.pcm)
