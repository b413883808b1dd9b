import pytest

from latticetag.core.errors import InputError
from latticetag.streams.audio.feeds import Feed, read_feeds

ONE, TWO = "http://127.0.0.1/one?a=1,2;b", "rtmp://127.0.0.1/two"


def feeds_in(tmp_path, text, encoding="utf-8"):
    (tmp_path / "feeds").write_text(text, encoding)
    return [(feed.channel, feed.source) for feed in read_feeds(tmp_path / "feeds")]


@pytest.mark.parametrize(
    "text",
    [
        f"Radio One {ONE}\n新闻\t{TWO}",
        f"\ufeffRadio One,{ONE}\r\n\r\n,\r\n新闻 , {TWO},\r\n",
        f'# our feeds\n"Radio One";"{ONE}"\n  新闻 = {TWO}',
        f"Radio One: {ONE}\n新闻|RTMP{TWO[4:]}",
        f"{ONE}\tRadio One\n{TWO},新闻",
        f"Name   URL\nRadio One   {ONE}\n新闻        {TWO}",
        f'Feeds for March,,\n\nURL,Owner,Channel\n"{ONE}",Sales,Radio One\n{TWO},,新闻\n,,\n',
        f"channel\tstream_url\nRadio One\t{ONE}\nchannel\tstream_url\n新闻\t{TWO}\t\n",
    ],
)
def test_a_list_is_read_however_it_was_typed(tmp_path, text):
    assert feeds_in(tmp_path, text) == [("Radio One", ONE), ("新闻", TWO)]


@pytest.mark.parametrize("line", ["tape my show.wav", "tape, my show.wav", "tape: my show.wav"])
def test_files_are_found_beside_the_list(tmp_path, line):
    (tmp_path / "my show.wav").touch()
    assert feeds_in(tmp_path, line) == [("tape", f"file:{tmp_path}/my show.wav")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "lists no channels"),
        (f"a {TWO}\n\na {ONE}", "feeds:3: channel 'a' is listed twice"),
        (TWO, "feeds:1: expected a channel's name"),
        (f"{ONE} Radio One", "feeds:1: expected a channel's name, then its URL"),
        ("a -", "feeds:1: expected a channel's name"),
        ("a lost.wav", "lost.wav is neither a file nor a URL"),
        ("a gopher://127.0.0.1/", "gopher:// is not one of"),
        (f"channel,url\na,{ONE}", "line 2: has more cells than the header"),
    ],
)
def test_a_bad_list_names_the_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        feeds_in(tmp_path, text)


def test_another_encoding_is_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="is not UTF-8"):
        feeds_in(tmp_path, f"one {TWO}", "utf-16")


@pytest.mark.parametrize("name", ["-version", "concat:a|b"])
def test_a_file_name_is_never_an_option_or_a_protocol(tmp_path, name):
    (tmp_path / name).touch()
    assert Feed.of("a", name, tmp_path).source == f"file:{tmp_path / name}"


@pytest.mark.parametrize("url", ["me:hunter2@127.0.0.1/x", "http://me:hunter2 x@127.0.0.1/"])
def test_a_mistyped_url_is_refused_without_its_password(url):
    with pytest.raises(InputError) as refusal:
        Feed.of("a", url)
    assert "hunter2" not in str(refusal.value)
