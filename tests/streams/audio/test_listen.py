import asyncio
import signal
import subprocess
import threading
import time
import wave
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from latticetag.core.speech import Lattice, Segment
from latticetag.core.wire.events import decode_segment
from latticetag.streams import Publisher
from latticetag.streams.audio.backlog import Backlog
from latticetag.streams.audio.feeds import Feed
from latticetag.streams.audio.ffmpeg import Connection
from latticetag.streams.audio.reception import Reception
from latticetag.streams.demo import SAMPLE
from latticetag.streams.kafka.reading import open_reader
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic
from tests.commands import LATTICETAG, json_lines, latticetag, running
from tools.broker import Broker
from tools.ports import free_port

pytestmark = pytest.mark.usefixtures("ffmpeg")

BULLETIN = SAMPLE / "bulletin.mp3"


def excerpt(start, seconds, container="mp3"):
    """Written to a pipe, so that like a live stream it does not state its length."""
    cut = ["-ss", str(start), "-t", str(seconds), "-f", container, "pipe:1"]
    return subprocess.check_output(["ffmpeg", "-v", "error", "-i", BULLETIN, *cut])


@contextmanager
def served(*answers):
    """The URL of a server that gives each connection the next answer, and then 404s."""
    remaining, done = list(answers), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not remaining:
                return self.send_error(404)
            kind, audio = remaining.pop(0)
            self.send_response(200)
            if kind in ("recording", "breaks"):
                self.send_header("Content-Length", str(len(audio)))
            self.end_headers()
            self.wfile.write(audio[: len(audio) // 2] if kind == "breaks" else audio)
            return done.wait() if kind == "stalls" else None

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://me:hunter2@127.0.0.1:{server.server_port}/live?token=hunter2"
        done.set()
        server.shutdown()


def published(broker, app):
    async def read():
        settings = Settings.load(broker=broker, app=app)
        partitions = [Topic.LATTICES.partition(settings, n) for n in range(settings.partitions)]
        async with open_reader(settings) as reader:
            return [decode_segment(record.value) async for record in reader.read_all(partitions)]

    return asyncio.run(read())


def test_a_file_goes_from_audio_to_labels_with_true_times(sample_model):
    options = ["--model", sample_model, "--aired-at", "2030-01-01T06:00"]
    labels = json_lines(latticetag("listen", "--channel", "radio", BULLETIN, *options).stdout)
    assert [label["label"] for label in labels] == ["politics", "business", "weather"]
    assert "parliament" in labels[0]["text"]
    assert [label["start"] for label in labels] == pytest.approx([0, 8.76, 16.1], abs=0.4)
    aired = [datetime.fromisoformat(label["aired_at"]).timestamp() for label in labels]
    assert aired == pytest.approx([1893477600 + label["start"] for label in labels], abs=0.01)


def test_standard_input_is_published_as_lattices_with_new_ids_each_run(broker, app, tmp_path):
    (tmp_path / "piped").write_bytes(excerpt(0, 3, "wav"))
    for _ in range(2):
        with (tmp_path / "piped").open() as audio:
            latticetag(
                "listen", "--channel", "tv", "-", "--broker", broker, "--app", app, stdin=audio
            )
    first, second = published(broker, app)
    assert first.id != second.id
    assert isinstance(first.content, Lattice)
    assert first.onebest.startswith("the government is facing defeat")
    assert (first.channel, first.start, first.end) == ("tv", 0, pytest.approx(3, abs=0.1))


def test_a_stream_that_drops_is_taken_up_again_on_one_clock(sample_model):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    began = time.time()
    with (
        served(("live", excerpt(0, 4.5)), ("live", excerpt(16, 6))) as url,
        running(
            [*LATTICETAG, "listen", "--channel=radio", url, "--model", sample_model], **pipes
        ) as listen,
    ):
        first, second = json_lines(listen.stdout.readline() + listen.stdout.readline())
        log = [listen.stderr.readline() for _ in range(3)]
        listen.send_signal(signal.SIGTERM)
        log += listen.communicate(timeout=60)
    assert listen.returncode == 0
    assert (first["label"], second["label"]) == ("politics", "weather")
    assert first["id"] != second["id"] and first["end"] <= second["start"]
    assert began < datetime.fromisoformat(first["aired_at"]).timestamp() < time.time()
    assert "connecting again" in log[0] and "404" in log[2]
    assert "hunter2" not in "".join(log)


def test_a_list_outlasts_a_bad_feed_and_ends_with_its_recordings(broker, app, tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    (tmp_path / "-i.mp3").write_bytes(excerpt(0, 2))
    with served(("live", b""), ("recording", excerpt(0, 2))) as url:
        (tmp_path / "feeds").write_text(f"bad notes.wav\ntape -i.mp3\npodcast {url}\n")
        options = ["--broker", broker, "--app", app, "--heartbeat", tmp_path / "beat"]
        done = latticetag("listen", "--channels", tmp_path / "feeds", *options, status=1)
    assert "error: bad: cannot read the audio: Invalid data" in done.stderr
    assert sorted(segment.channel for segment in published(broker, app)) == ["podcast", "tape"]
    assert (tmp_path / "beat").exists()


def test_a_single_stream_that_never_answers_is_an_error_without_its_password(sample_model):
    url = f"http://me:hunter2@127.0.0.1:{free_port()}/hunter2"
    done = latticetag("listen", "--channel", "radio", url, "--model", sample_model, status=1)
    assert done.stderr == "error: radio: cannot read the audio: Connection refused\n"


def test_a_stream_that_stalls_counts_as_dropped():
    with served(("stalls", excerpt(0, 20))) as url:
        connection = Connection(Feed.of("radio", url), threading.Event(), stall=2)
        assert b"".join(connection.chunks())
    assert connection.problem == "no audio for 2 s"
    assert connection.failed


def received(*answers):
    warnings, stopping = [], threading.Event()

    def warn(message):
        warnings.append(message)
        if "404" in message:
            stopping.set()

    with served(*answers) as url:
        reception = Reception(Feed.of("a", url), stopping, warn, patient=False)
        return [(round(clip.start), round(clip.end)) for clip in reception], warnings


def test_a_recording_that_breaks_off_is_heard_to_its_end_and_not_twice():
    whole = BULLETIN.read_bytes()
    first, second, third = received(("recording", whole))[0]
    found, warnings = received(("breaks", whole), ("recording", whole))
    assert found == [first, (second[0], 11), second, third]
    assert len(warnings) == 1


def test_a_recording_that_is_shorter_than_it_says_is_not_fetched_for_ever():
    truncated = ("recording", BULLETIN.read_bytes()[:-5500])
    found, warnings = received(truncated, truncated)
    assert len(found) == 3
    assert warnings[-1] == "a: ends after 21 of its 22 s"


def test_segments_heard_while_the_broker_is_away_are_sent_when_it_is_back(app):
    warnings, losses = [], []
    with Broker() as broker, Publisher(broker=broker.address, app=app) as publisher:
        backlog = Backlog(publisher, warnings.append, losses.append)
        broker.kill()
        for name in "abc":
            backlog.publish(Segment(name, "words", channel="radio"))
        broker.start()
        backlog.flush()
        publisher.flush()
        assert [segment.id for segment in published(broker.address, app)] == ["a", "b", "c"]
    assert losses == []
    assert "segments held: 1" in warnings[0]


def test_a_sound_with_no_words_gets_no_label(sample_model, tmp_path):
    with wave.open(str(tmp_path / "hum.wav"), "wb") as audio:
        audio.setparams((2, 2, 44100, 0, "NONE", ""))
        audio.writeframes((b"\0\x08" * 200 + b"\0\xf8" * 200) * 220)
    done = latticetag("listen", "--channel", "a", tmp_path / "hum.wav", "--model", sample_model)
    assert [label["label"] for label in json_lines(done.stdout)] == [None]
