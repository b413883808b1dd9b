import io
import random
import subprocess

import pytest

from benchmarks.recognisers import kaldi_binary, kaldi_text, speech
from latticetag.core.errors import InputError
from latticetag.core.network.posteriors import arc_posteriors
from latticetag.core.readers import InputWarning, read_symbols
from tests.core.readers.reading import error, records, said, segments, slots, summary
from tools.programs import program


def random_archive(seed):
    chance, lines = random.Random(seed), []
    for key in range(8):
        lines.append(f"{key}")  # a number may be a key too
        for source in range(6):
            for target in [source + 1, *chance.choices(range(source + 1, 7), k=2)]:
                costs = f"{chance.uniform(-1, 4):g},{chance.uniform(-9, 30):g}"
                ids = "_".join(["7"] * 3 * (target - source))
                lines.append(f"{source} {target} {chance.randrange(10)} {costs},{ids}")
        lines += ["5 0.5,2,7_7_7_7", "6 0,0,7", ""]
    return "\n".join(lines).encode() + b"\n"


def kaldi(name, *arguments, given):
    command = [program(name, package="kaldi"), *arguments]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def frames_and_posteriors(segment):
    """Summed by word and start, since Kaldi may number and order arcs differently."""
    lattice, sums = segment.content, {}
    for word, source, p in zip(lattice.word, lattice.source, arc_posteriors(lattice), strict=True):
        if lattice.words[word]:
            key = segment.id, lattice.words[word], round(float(lattice.times[source]) * 100)
            sums[key] = sums.get(key, 0) + float(p)
    return sums


@pytest.mark.parametrize("written", [None, "ark:-", "ark,t:-"])
def test_posteriors_and_times_match_kaldis(written):
    archive, symbols = random_archive(1), {n: f"w{n}" for n in range(10)}
    report = kaldi(
        "lattice-arc-post", "--acoustic-scale=0.2", "--min-post=0", "ark:-", "-", given=archive
    )
    expected = {}
    for key, start, _, posterior, word in map(str.split, report.decode().splitlines()):
        if word != "0":
            place = key, f"w{word}", int(start)
            expected[place] = expected.get(place, 0) + float(posterior)
    data = kaldi("lattice-copy", "ark:-", written, given=archive) if written else archive
    found = {}
    for segment in segments(data, symbols=symbols, acoustic_scale=0.2):
        found |= frames_and_posteriors(segment)
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("written", ["ark:-", "ark,t:-"])
def test_lattices_that_are_not_compact(written):
    archive = kaldi_text(speech(3))
    plain = kaldi("lattice-copy", "--write-compact=false", "ark:-", written, given=archive)
    assert summary(segments(plain)) == summary(segments(archive))


def test_words_may_be_written_out_and_weights_left_out():
    (segment,) = segments("a\n0 1 <eps>\n1 2 2020\n2 3 floods(2)\n3\n", symbols=None)
    assert said(segment) == "2020 floods"


def test_frame_shift():
    assert segments(kaldi_text(speech(2)), frame_shift=0.03)[0].end == 1.5


def test_a_bad_lattice_is_reported_by_line_and_the_rest_are_read():
    a, b, c = (kaldi_text(speech(2), key) for key in "abc")
    first, bad, last = records(a + b.replace(b"1.386294,", b"1.3x,", 1) + c)
    assert (first.id, last.id) == ("a", "c")
    assert str(bad).startswith("news.txt:10: b: expected `from to word graph,acoustic,ids`")


def test_a_damaged_binary_lattice_does_not_hide_the_rest():
    a, b, c = (kaldi_binary(speech(2), key) for key in "abc")
    first, bad, last = records(a + b[:100] + b[140:] + c)
    assert (first.id, last.id) == ("a", "c")
    assert str(bad) == "news.txt: b: the lattice is damaged or cut short"


def test_numbers_without_symbols_are_refused_once():
    assert "--symbols words.txt" in error(kaldi_text(speech(2)) * 3, symbols=None)
    assert "word 3 is not in --symbols" in error(kaldi_text(speech(2)), symbols={1: "a", 2: "b"})


def rivals(cost_per_frame):
    ids = "_".join(["1"] * 100)
    return f"a\n0 1 1 0,{100 * cost_per_frame},{ids}\n0 1 2 0,{100 * cost_per_frame + 3},{ids}\n1\n"


@pytest.mark.parametrize("cost_per_frame", [90, -30])
def test_large_costs_are_scaled_and_never_pass_as_certainty(cost_per_frame):
    with pytest.warns(InputWarning, match="assuming --acoustic-scale 0.1"):
        assert slots(*segments(rivals(cost_per_frame))) == [{"rain": 0.574, "floods": 0.426}]
    assert "call for about 0.1" in error(rivals(cost_per_frame), acoustic_scale=1)


def test_a_chain_models_costs_are_taken_as_they_are():
    assert slots(*segments(rivals(-3))) == [{"rain": 0.953, "floods": 0.047}]
    assert "call for about 1" in error(rivals(-3), acoustic_scale=0.06)


def test_small_costs_that_no_beam_would_keep_are_scaled():
    far_apart = rivals(-3).replace("-297", "-240")
    with pytest.warns(InputWarning, match="assuming --acoustic-scale 0.1"):
        assert slots(*segments(far_apart)) == [{"rain": 0.998}]
    assert slots(*segments(far_apart, acoustic_scale=0.05))[0]["floods"] == 0.047


def test_symbol_tables():
    table = "\ufeff<eps> 0\r\n\r\n  café\t7 \r\n"
    assert read_symbols(io.BytesIO(table.encode()), "words.txt") == {0: "<eps>", 7: "café"}
    for bad, cause in [(b"a 1\nb\n", "words.txt:2: expected a word"), (b"a 1\nb 1\n", "both")]:
        with pytest.raises(InputError, match=cause):
            read_symbols(io.BytesIO(bad), "words.txt")
