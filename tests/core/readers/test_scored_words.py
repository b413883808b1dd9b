"""The formats that have no lattice, and the cutting and aligning that they share."""

import json
import math
import random

import numpy as np
import pytest

from benchmarks.recognisers import ctm, speech
from latticetag.core.errors import InputError
from latticetag.core.readers import from_ctc
from tests.core.readers.reading import error, records, said, segments, slots


def stream(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def test_a_recording_is_cut_at_its_pauses():
    lines = [f"news 1 {n * 0.5 + n // 17 * 0.6:.2f} 0.5 w{n}" for n in range(85)]
    found = segments("\n".join(lines))
    assert [len(slots(segment)) for segment in found] == [17] * 5
    assert [segment.id for segment in found[:2]] == ["news", "news#2"]
    assert (found[1].start, found[1].content.starts[0]) == (9.1, 0)


def test_speech_without_pauses_is_cut_too_and_loses_nothing():
    words = speech(500)
    found = segments(ctm(words))
    assert all(5 <= segment.end - segment.start <= 15 for segment in found)
    assert said(*found) == " ".join(word.text for word in words)


def test_ctm_oddities():
    first, second, other = segments(
        ";; comment\n"
        "a 1 0.0 0.5 rain -1\na 2 0.1 0.5 vote 0\na 1 0.5 0.5 <unk> 1\na 1 1.0 0.5 1999 2.5\n"
        "a 1 * * <ALT_BEGIN>\na 1 2.0 0.5 fell\na 1 * * <ALT>\na 1 2.0 0.5 @\na 1 * * <ALT_END>\n"
        "b 1 0.0 0.5 tax 0.4\n"
    )
    assert slots(first) == [{"rain": 1}, {"1999": 1}, {"fell": 0.5}]
    assert [(s.id, slots(s)) for s in (second, other)] == [
        ("a#2", [{"vote": 1}]),
        ("b", [{"tax": 0.4}]),
    ]


def test_ctm_with_numbers_for_words():
    assert said(*segments("a 1 0.0 0.5 1\na 1 0.5 0.5 2\n")) == "rain floods"
    assert "--symbols" in error("a 1 0.0 0.5 1\na 1 0.5 0.5 2\n", symbols=None)


def test_a_bad_ctm_line_costs_only_itself():
    bad, segment = records("a 1 0.0 0.5 rain\na 1 soon 0.5 x\na 1 1.0 0.5 floods\n")
    assert str(bad).startswith("news.txt:2: expected `recording channel start")
    assert said(segment) == "rain floods"


def test_vosk_alternatives_are_weighted_by_a_softmax():
    listed = [
        {"confidence": 200 + math.log(3), "text": " the rain fell"},
        {"confidence": 200, "text": " train fell hard"},
    ]
    (segment,) = segments(stream({"alternatives": listed}))
    totals = {word: p for slot in slots(segment) for word, p in slot.items()}
    assert totals == {"the": 0.75, "rain": 0.75, "train": 0.25, "fell": 1, "hard": 0.25}
    assert segment.onebest == said(segment) == "the rain fell"


def test_every_hypothesis_is_a_path_through_the_network():
    chance = random.Random(2)
    for _ in range(100):
        texts = [chance.choices("abcd", k=chance.randint(1, 7)) for _ in range(4)]
        listed = [{"confidence": -100 * n, "text": " ".join(t)} for n, t in enumerate(texts)]
        (segment,) = segments(stream({"alternatives": listed}))
        assert segment.content.consensus() == texts[0]
        for words in texts:
            reached = {0}
            for slot in segment.content.slots():
                assert sum(slot.values()) == pytest.approx(1)
                onward = {n + 1 for n in reached if n < len(words) and slot.get(words[n])}
                reached = onward | (reached if slot.get("") else set())
            assert len(words) in reached


def test_chinese_hypotheses_are_aligned_by_character():
    listed = [{"transcript": "经济建设。", "confidence": 0.9}, {"transcript": "经济见识"}]
    (segment,) = segments(stream({"results": [{"alternatives": listed}]}))
    assert [list(slot) for slot in slots(segment)] == [["经"], ["济"], ["建", "见"], ["设", "识"]]


def test_azures_first_entry_is_its_answer_even_if_another_is_as_sure():
    listed = [{"Confidence": 0.94, "Lexical": "rain"}, {"Confidence": 0.95, "Lexical": "rain i"}]
    (segment,) = segments(stream({"Offset": 10**7, "Duration": 10**7, "NBest": listed}))
    assert (said(segment), segment.start, segment.end) == ("rain", 1, 2)


def test_partial_results_share_their_finals_id():
    partials = [{"partial": text} for text in ("", "rain", "rain", "rain fell")]
    found = segments(
        stream(*partials, {"text": "rain fell"}, {"text": ""}, *partials[:2], {"text": ""})
    )
    assert [(s.id, s.revision, s.final, said(s)) for s in found] == [
        ("news", 0, False, "rain"),
        ("news", 1, False, "rain fell"),
        ("news", 2, True, "rain fell"),
        ("news#2", 0, False, "rain"),
        ("news#2", 1, True, ""),
    ]


def test_sherpas_last_result_of_an_utterance_stands():
    def result(segment, *tokens):
        fields = {"text": "".join(tokens), "tokens": tokens, "timestamps": []}
        return fields | {"segment": segment, "is_final": False}

    found = segments(
        stream(result(0, " ra"), result(0, " ra", "in", "经", "济"), result(1, " tax"))
    )
    assert [said(segment) for segment in found if segment.final] == ["rain 经 济", "tax"]


def test_pieces_that_do_not_spell_the_text_give_way_to_it():
    result = {"text": "经济", "tokens": ["<0xE7>", "<0xBB>", "<0x8F>", "济"], "timestamps": []}
    assert said(*segments(stream(result))) == "经济"


def test_whisper_without_words_keeps_its_doubt():
    entry = {"start": 2, "end": 4, "text": " Rain [Music] fell.", "avg_logprob": math.log(0.5)}
    assert slots(*segments(stream({"segments": [entry]}))) == [{"Rain": 0.5}, {"fell.": 0.5}]


@pytest.mark.parametrize(
    "message",
    [
        {"channel": {"alternatives": [{"transcript": "rain"}]}, "is_final": False},
        {"results": [{"alternatives": [{"transcript": "rain"}], "stability": 0.1}]},
        {
            "Transcript": {
                "Results": [{"Alternatives": [{"Items": [{"Content": "rain"}]}], "IsPartial": True}]
            }
        },
    ],
    ids=["deepgram", "google", "aws"],
)
def test_services_interim_results_are_partial(message):
    assert [(said(s), s.final) for s in segments(stream(message))] == [("rain", False)]


def test_a_json_line_cut_short_costs_only_itself():
    first, bad, last = records('{"text": "rain"}\n{"result": [{"wor\n{"text": "tax"}\n')
    assert said(first, last) == "rain tax"
    assert str(bad).startswith("news.txt:2: not valid JSON")


def test_captions_keep_only_what_was_said():
    (segment,) = segments(
        "WEBVTT\n\nNOTE made up\nfor a test\n\nopening\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ann>( thunder )\nMAN 2: Rain &amp; <i>floods</i>\n\n"
        "00:02.000 --> 00:03.000\nMAN 2: Rain &amp; floods\nin<00:02.500><c> 1999</c>\n2000\n\n"
        "NOTE the end\n"
    )
    assert (segment.content, segment.start, segment.end) == ("Rain & floods in 1999 2000", 1, 3)


def test_whispers_printed_lines():
    printed = "[00:01.000 --> 00:02.000]  Rain\n[00:02.000 --> 00:04.000]  in 1999\n"
    assert [(s.content, s.start, s.end) for s in segments(printed)] == [("Rain in 1999", 1, 4)]


def test_meshes_in_a_log():
    mesh = "numaligns 2\nposterior 2\nalign 0 *DELETE* 1 <S> 0.5 rain 0.5\nalign 1 tax 2\n"
    first, bad, last = records(f"best: tax\n{mesh}name b\n{mesh[:-14]}name c\n{mesh}")
    assert first.content.slots() == [{"": 0.75, "rain": 0.25}, {"tax": 1}]
    assert (str(bad), last.id) == (
        "news.txt:6: b: numaligns is 2, but there are 1 `align` lines",
        "c",
    )


@pytest.mark.parametrize("form", [lambda p: p, np.log, lambda p: np.log(p) + 5])
def test_ctc_letters_become_words_with_their_rivals(form):
    vocabulary = ["|", "a", "l", "i", "<pad>"]
    frames = [{"a": 0.7, "i": 0.3}, {"l": 1}, {"l": 1}, {"<pad>": 1}, {"l": 1}, {"|": 1}, {"i": 1}]
    matrix = np.array([[frame.get(token, 1e-9) for token in vocabulary] for frame in frames])
    (segment,) = from_ctc(form(matrix), vocabulary, "a", frame_shift=0.1)
    assert slots(segment) == [{"all": 0.7, "ill": 0.3}, {"i": 1}]
    assert segment.end == 0.7


def test_ctc_keeps_a_token_that_the_blank_outweighs():
    (segment,) = from_ctc([[0.9, 0, 0.1], [0, 0, 1], [0, 0.3, 0.7]], ["经", "济"], "a")
    assert (slots(segment), said(segment)) == ([{"经": 0.9}, {"济": 0.3}], "经")
    with pytest.raises(InputError, match="a column for each of 2 tokens"):
        from_ctc(np.ones((3, 9)), ["经", "济"], "a")
