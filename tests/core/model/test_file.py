from pathlib import Path

import pytest

from latticetag.core import Model, ModelError
from latticetag.core.model import file
from tests.core import news

STORED = Path(__file__).with_name("stored")


@pytest.fixture(scope="module")
def saved():
    return Model.train(news.examples()).to_bytes()


@pytest.mark.parametrize("path", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_files_of_every_released_format_open_whole(path):
    model = Model.load(path)
    assert model.label_counts() == {"economy": 5, "sport": 4}
    for each in (model, model.refit()):
        assert each.tag("yin2 hang2 xia4 tiao2 dai4 kuan3").label == "economy"
        assert each.tag("足球比赛").label == "sport"
        assert each.explain("zu2 qiu2 bi3 sai4").neighbours[0].text == "足球比赛今晚开始"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"id\tlabel\ttext\n", "not a latticetag model"),
        (lambda data: data[:-10], "damaged or cut short"),
        (lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:], "damaged"),
        (lambda data: data[:16] + b"\x09" + data[17:], "format 9; upgrade"),
    ],
)
def test_a_bad_file_is_refused_by_name(saved, tmp_path, damage, message):
    path = tmp_path / "news.model"
    path.write_bytes(damage(saved))
    with pytest.raises(ModelError, match=f"news.model: .*{message}"):
        Model.load(path)


def test_indices_out_of_range_never_reach_compiled_code(saved):
    contents = file.decode(saved)
    contents["vectors"][1][0] = 1 << 30
    with pytest.raises(ModelError, match="malformed"):
        Model.from_bytes(file.encode(contents))


def test_only_known_parts_can_be_made():
    with pytest.raises(ModelError, match="malformed"):
        Model.from_bytes(file.encode({"snapshot": {"$part": "Popen", "args": "true"}}))


def test_a_failed_save_leaves_the_old_file_and_nothing_else(saved, tmp_path, monkeypatch):
    path = tmp_path / "news.model"
    path.write_bytes(b"old")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        Model.from_bytes(saved).save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
