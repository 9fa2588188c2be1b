"""The text front end of `shoal say`, through --dry-run and --phonemes."""

import json
import runpy
import subprocess
import sys
from unittest import mock

import pytest
import speech_mocks

READINGS = {
    "3.14 and .5": "three point one four and point five.",
    "1,250,000 or 007": "one million two hundred fifty thousand or zero zero seven.",
    "123456789012345678901": "one two three four five six seven eight nine zero " * 2 + "one.",
    "It fell to -4.": "It fell to minus four.",
    "$5.3 billion": "five point three billion dollars.",
    "$1, $0.99, £2.01, 5 €": "one dollar, ninety-nine cents, two pounds and one penny, five euros.",
    "$5-10 million, $2.5M": "five to ten million dollars, two point five million dollars.",
    "a $5 bill for 10 000 or 2M": "a five dollar bill for ten thousand or two million.",
    "ASK DR. LEE": "ASK Doctor LEE.",
    "$20/month": "twenty dollars per month.",
    "1984, 1905, 2005, 2024": "nineteen eighty-four, nineteen oh-five, two thousand five, "
    "twenty twenty-four.",
    "in 1066, not 1066": "in ten sixty-six, not one thousand sixty-six.",
    "the 1990s and ’80s": "the nineteen nineties and eighties.",
    "2024-03-05": "March fifth, twenty twenty-four.",
    "3/5/2024": "March fifth, twenty twenty-four.",
    "25.12.2023": "December twenty-fifth, twenty twenty-three.",
    "On Jan. 5, 1999 we left": "On January fifth, nineteen ninety-nine we left.",
    "the 4th of July": "the fourth of July.",
    "3:45 pm, 9am-5pm": "three forty-five P M, nine A M to five P M.",
    "14:05 or 3:00": "fourteen oh five or three o'clock.",
    "1st, 22nd, 103rd": "first, twenty-second, one hundred third.",
    "2.5% or 10-20 %": "two point five percent or ten to twenty percent.",
    "5–10 km, 1 kg, 5kg-7kg": "five to ten kilometers, one kilogram, "
    "five kilograms to seven kilograms.",
    "60 km/h at -5°C": "sixty kilometers per hour at minus five degrees Celsius.",
    "20 m², 10², 5G": "twenty square meters, ten squared, five G.",
    "3/4, 2 1/2, 1½, 24/7": "three quarters, two and a half, one and a half, twenty-four seven.",
    "555-0123": "five five five, zero one two three.",
    "v1.2.10": "v one point two point ten.",
    "COVID-19, MP3": "COVID nineteen, MP three.",
    "Henry VIII, World War II": "Henry the eighth, World War two.",
    "Dr. Lee vs. Mrs. Day, e.g. No. 5": "Doctor Lee versus Missus Day, for example number five.",
    "St. Louis has a Main St. It is long.": "Saint Louis has a Main Street.\nIt is long.",
    "J. K. Rowling met the U.S. Army.": "J K Rowling met the U S Army.",
    "At 6 p.m. Monday, or 7 p.m. Bring tea.": "At six P M Monday, or seven P M.\nBring tea.",
    "I said no. So did I. Tom left.": "I said no.\nSo did I.\nTom left.",
    "I said no. 5 people left.": "I said no.\nfive people left.",
    "Room no. 5. No. 5 people left.": "Room number five.\nNo, five people left.",
    "I ate a fig. 5 are in fig. 2": "I ate a fig.\nfive are in figure two.",
    "If x>5, y<3 or n<=m": "If x greater than five, y less than three or n is at most m.",
    "It took 30s.": "It took thirty seconds.",
    "In her 20s and 30s, a 60s timeout": "In her twenties and thirties, a sixty seconds timeout.",
    "It took 1800s for 100s of us": "It took one thousand eight hundred seconds for "
    "hundreds of us.",
    "ISO 639-3 or 639-1": "ISO six hundred thirty-nine dash three or "
    "six hundred thirty-nine dash one.",
    "We won 3-2, a 50-50 game, 3-4 times": "We won three to two, a fifty fifty game, "
    "three to four times.",
    "127.0.0.1:8000": "one hundred twenty-seven dot zero dot zero dot one, port eight thousand.",
    "localhost:80, 16:9, in Job 3:5": "localhost port eighty, sixteen to nine, in Job three five.",
    "She ran it in 3:00:12.": "She ran it in three hours and twelve seconds.",
    "Log 3:00:12 at 4:10:05": "Log three oh oh twelve at four ten and five seconds.",
    "CHAPTER IV.\n\nCHAPTER I.\n\nXLII.": "CHAPTER four.\nCHAPTER one.\nforty-two.",
    "In this book Mr. Lee takes vitamin D. Why?": "In this book Mister Lee takes vitamin D.\nWhy?",
    "(ii) f(x) of (float x), from 9-5": "two, f x, of, float x, from nine to five.",
    "In that chapter I saw part ii": "In that chapter I saw part two.",
    "Rocky IV, an IV, size XL, Bowl LVIII": "Rocky four, an I V, size XL, Bowl fifty-eight.",
    "My zip code is 60614.": "My zip code is six zero six one four.",
    "Chicago, IL 60614, or call 911": "Chicago, IL six zero six one four, or call nine one one.",
    "Mulholland Dr. in town": "Mulholland Drive in town.",
    "Ask the Dr. on Elm St. Monday": "Ask the Doctor on Elm Street Monday.",
    "It has 2048 bytes in 1984 games": "It has two thousand forty-eight bytes in nineteen "
    "eighty-four games.",
    "It ends here.[1] Next word[2][3], a[1].": "It ends here.\nNext word, a one.",
    "An exam-\nple, a hy\u00ad\nphen, pre-\nand post": "An example, a hyphen, pre and post.",
    "See https://example.com/a-b.": "See example dot com slash a dash b.",
    "www.bbc.co.uk": "W W W dot B B C dot co dot U K.",
    "jo.lee@mail.org, R&D": "jo dot lee at mail dot org, R and D.",
    "“Why?” she asked—it’s ‘fine’ – ok…": "Why? she asked— it's fine— ok…",
    "Done 🎉👍🏽 at last 🇫🇷": "Done at last.",
    "ﬁne 𝐛𝐨𝐥𝐝 cafe\u0301™ so\u00adft": "fine bold café soft.",
    "A **bold**, _slanted_ `word` (or two)": "A bold, slanted word, or two.",
    "\x1b[1;32mAll\x1b[0m good, \x1b[31m$5\x1b[m": "All good, five dollars.",
    "**$5** million": "five million dollars.",
    "[a link](https://a.com/b_(c)) and ![a cat](cat.png)": "a link and a cat.",
    "# Title\nText\n\n- one\n- two\n\n> said\n> twice": "Title.\nText.\none.\ntwo.\nsaid twice.",
    "Steps:\n1. Mix\n2. Bake": "Steps:\none, Mix.\ntwo, Bake.",
    "| a | b |\n|---|---|\n| 1 | 2 |": "a, b.\none, two.",
    "```python\nprint\n```": "print.",
    "Ask Dr.\nLee for $5\nmillion, a well-\nknown sum of\n42. Go": "Ask Doctor Lee for five "
    "million dollars, a well-known sum of forty-two.\nGo.",
}


@pytest.fixture(scope="module")
def kokoro_mock(tmp_path_factory):
    return speech_mocks.kokoro(tmp_path_factory.mktemp("kokoro"))


@pytest.fixture
def read(shoal):
    def run(text, *options):
        return shoal("say", "--dry-run", *options, input=text).stdout.removesuffix("\n")

    return run


@pytest.fixture
def phonemes(read, tmp_path):
    network = speech_mocks.piper(tmp_path)
    return lambda text, *options: read(text, "--phonemes", "--model", network, *options)


def espeak(text, language="en-us", *options):
    command = ["espeak-ng", "-q", "--ipa", "-v", language, *options]
    done = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    return " ".join(done.stdout.split())


@pytest.mark.parametrize("text", READINGS)
def test_reading(read, text):
    assert read(text) == READINGS[text]


def test_dates_follow_the_voices_region(read, kokoro_mock):
    british = read("3/5/2024", "--model", kokoro_mock, "--voice", "bf_emma")
    assert british == "the third of May, twenty twenty-four."


def test_other_languages_keep_their_numbers(read, kokoro_mock):
    text = "Le 3 mars, M. Roy a payé 3,50 € ! « Vraiment ? »"
    french = ["--model", kokoro_mock, "--voice", "ff_siwis"]
    assert read(text, *french) == "Le 3 mars, M. Roy a payé 3,50 €!\nVraiment?"
    assert read("3,50", "--phonemes", *french) == espeak("3,50", "fr-fr") + "."
    german = "Am 3. Oktober kamen z.B. 1.000 Leute."
    assert read(german, "--language", "de") == german
    assert read("你好，世界。再见！", "--language", "cmn") == "你好, 世界.\n再见!"


MINUS = {"es": "menos", "fr-fr": "moins", "pl": "minus", "ru": "минус", "uk": "мінус"}
MINUS |= {"tr": "eksi", "hi": "माइनस", "hu": "mínusz", "pt-br": "menos"}


@pytest.mark.parametrize("language", MINUS)
def test_a_minus_is_spoken(read, language):
    minus = MINUS[language]
    assert read("-3, (−4), 5-6", "--language", language) == f"{minus} 3, {minus} 4, 5-6."


def test_abbreviations_in_other_languages(read, phonemes):
    text = "Der Preis gilt inkl. Versand, z. B. Post usw. Das ist gut."
    assert read(text, "--language", "de") == text.replace("usw. ", "usw.\n")
    in_full = "Der Preis gilt inklusive Versand, zum Beispiel Post und so weiter. Das ist gut."
    assert phonemes(text, "--language", "de") == phonemes(in_full, "--language", "de")
    assert read("Owoce, np. Ananas. Tak.", "--language", "pl") == "Owoce, np. Ananas.\nTak."


@pytest.mark.parametrize(
    ("text", "sounds"),
    [
        ("Elizabeth opened it and read the address.", "ɹˈɛd"),
        ("You should read more.", "ɹˈiːd"),
        ("An old lead pipe leaked.", "lˈɛd"),
        ("They lead the army.", "lˈiːd"),
        ("Wind the toy up.", "wˈaɪnd"),
        ("He left with a deep bow.", "bˈaʊ"),
        ("Do not tear the sheet.", "tˈɛɹ"),
        ("They wound their way home.", "wˈaʊnd"),
        ("Her uncle lives in Bath.", "lˈɪvz"),
        ("CLOSE THE GATE", "klˈoʊz"),
        ("A close-up of them.", "klˈoʊs"),
    ],
)
def test_a_homograph_follows_its_context(phonemes, text, sounds):
    assert sounds in phonemes(text)


def test_a_homograph_keeps_the_voices_accent(phonemes):
    assert "ɹˈɛkɚd" in phonemes("It is a record.")
    assert "ɹˈɛkɔːd" in phonemes("It is a record.", "--language", "en-gb")


def test_mandarin_is_not_read_as_english(read, tmp_path):
    voice = speech_mocks.piper(tmp_path, "zh_CN-mock-low", espeak="cmn")
    assert read("你好", "--phonemes", "--model", voice) == espeak("你好", "cmn-latn-pinyin") + "."


def test_arabic_needs_its_vowel_marks(shoal, read, tmp_path):
    options = ("--phonemes", "--model", speech_mocks.piper(tmp_path, "ar_JO-mock-low", espeak="ar"))
    assert "vowel marks" in shoal("say", "مرحبا", *options, status=3).stderr
    assert read("مَرْحَبًا", *options) == espeak("مَرْحَبًا", "ar") + "."


@pytest.mark.parametrize(
    ("language", "text", "notice"),
    [
        ("ru", "Hello there, my friend", "fell back to en"),
        ("ru", "Это мой новый laptop", ""),
        ("en-us", "Это мой дом", "only spells"),
    ],
)
def test_a_text_in_another_language_is_noticed(shoal, tmp_path, language, text, notice):
    options = ("--phonemes", "--model", speech_mocks.piper(tmp_path), "--language", language)
    said = shoal("say", text, *options).stderr
    assert notice in said
    assert bool(said) == bool(notice)


def test_pipers_default_speaker_comes_first(shoal, tmp_path):
    voice = speech_mocks.piper(tmp_path, speakers={"low": 0, "mid": 1, "high": 2})
    config = voice.with_suffix(".onnx.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"default_speaker_id": 2}))
    listed = json.loads(shoal("say", "--list-voices", "--model", voice, "--json").stdout)["voices"]
    assert [each["name"] for each in listed] == ["high", "low", "mid"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_ends_and_a_bom_change_nothing(shoal, tmp_path, end):
    file = tmp_path / "text.txt"
    file.write_bytes("\ufeff# One\nwrapped\nline  \n \n\nlast\n".replace("\n", end).encode())
    report = json.loads(shoal("say", "--dry-run", "--json", "-f", file).stdout)
    assert report["text"] == "One.\nwrapped line.\nlast.\n"


def test_a_long_run_loses_nothing(read):
    words = [f"caf{'é' * (i % 7)}" if i % 9 else "$5 million" for i in range(3000)]
    expected = " ".join(words).replace("$5 million", "five million dollars") + "."
    assert read(" ".join(words)).split() == expected.split()
    assert read("ab" * 3000).replace(" ", "").replace("\n", "") == "ab" * 3000 + "."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "the text is empty"),
        (b"\xef\xbb\xbf \r\n", "the text is empty"),
        ("?! -- 🎉 ***".encode(), "nothing to speak"),
        (b"One.\nTwo.\ncaf\xe9 au lait", "not UTF-8: line 3 has the byte 0xE9"),
        (b"cut off \xe2\x80", "not UTF-8"),
        ("Hello".encode("utf-16")[:-1], "damaged or cut off"),
        ("Hello".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_bad_text_is_refused_before_any_download(shoal, tmp_path, text, message):
    (tmp_path / "text").write_bytes(text)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    refused = shoal("say", "-f", tmp_path / "text", "-o", tmp_path / "a.wav", status=1, env=offline)
    assert message in refused.stderr
    assert message.encode() in shoal("say", "--dry-run", input=text, text=False, status=1).stderr


def test_an_empty_argument_is_not_standard_input(shoal):
    assert "empty" in shoal("say", "--dry-run", "", input="Hello", status=1).stderr


def test_phonemes_are_espeaks(phonemes):
    clauses = ["In the end of the day", "a button will do"]
    assert phonemes("{}, {}?".format(*clauses)) == "{}, {}?".format(*map(espeak, clauses))
    assert phonemes("vitamin A is A4").count("ˈeɪ") == 2
    assert phonemes("🎉", "--read-emoji") == espeak("party popper") + "."


def test_text_is_never_espeaks_markup(phonemes, tmp_path):
    assert phonemes("[[cat]] --help \x01500S dog") == phonemes("cat -- help 500S dog")
    assert phonemes('<say-as dog="cat">') == phonemes("say-as dog equals cat")
    (tmp_path / "lexicon").write_text("dog = [[cat]]")
    assert phonemes("dog", "--lexicon", tmp_path / "lexicon") == espeak("cat") + "."


@pytest.mark.parametrize(("voice", "language"), [("af_heart", "en-us"), ("bf_emma", "en-gb")])
def test_kokoros_phonemes_are_misakis(read, kokoro_mock, misaki, voice, language):
    """misaki's own mapping is run on the output of this machine's espeak-ng."""
    absent = ["espeakng_loader", "phonemizer", "phonemizer.backend.espeak.wrapper"]
    with mock.patch.dict(sys.modules, {name: mock.Mock() for name in absent}):
        mapping = runpy.run_path(misaki)["EspeakFallback"](british=language == "en-gb")
    mapping.backend.phonemize = lambda texts: [espeak(texts[0], language, "--tie=^")]
    lines = [
        "the judge chose a loud boy to write eight poems",
        "her little brother buttoned a cotton shirt before the storm",
        "Bach heard a serious idea about the water near the loch",
        "four curious tourists measured every croissant in the garage",
    ]
    expected = [mapping(mock.Mock(text=line))[0] + "." for line in lines]
    actual = read(". ".join(lines), "--phonemes", "--model", kokoro_mock, "--voice", voice)
    assert actual.splitlines() == expected


def test_lexicon_respells(read, tmp_path):
    lines = [
        "\ufeff# names",
        "",
        "Nginx = engine ex",
        '"US"\t"you\u00a0ess"\t',
        "new  york=the city",
    ]
    lines += ["C# = see sharp", "❤️ = love"]
    (tmp_path / "lexicon").write_bytes("\r\n".join(lines).encode())
    text = "NGINX's anti-nginx nginxes, US and us, New\nYork, I ❤️ C#"
    assert read(text, "--lexicon", tmp_path / "lexicon") == (
        "engine ex's anti engine ex nginxes, you ess and us, the city, I love see sharp."
    )


def test_lexicon_gives_phonemes(phonemes, read, kokoro_mock, tmp_path):
    (tmp_path / "lexicon").write_text("Siobhan = /ʃɪ.'vɔ:n/\nIo = /ˈaɪoʊ/")
    lexicon = ["--lexicon", tmp_path / "lexicon"]
    assert phonemes("a Siobhan of the Io's", *lexicon) == "ɐ ʃɪˈvɔːn ʌvðɪ ˈaɪoʊz."
    assert read("Io", "--phonemes", "--model", kokoro_mock, *lexicon) == "ˈIO."


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"a = b\r\n\r\nnginx, engine ex", "line 3 is not of the form"),
        (b"1\tnginx\tengine ex", "line 1 is not of the form"),
        (b"nginx =", "line 1 is not of the form"),
        (b"a = /b", "line 1 needs IPA between two slashes"),
        (b"caf\xe9 = cafe", "not UTF-8"),
        (b"a = /b7/", '"7", which is not one of this model\'s sounds'),
    ],
)
def test_a_bad_lexicon_is_refused(shoal, kokoro_mock, tmp_path, contents, message):
    (tmp_path / "lexicon").write_bytes(contents)
    options = ["--phonemes", "--model", kokoro_mock, "--lexicon", tmp_path / "lexicon"]
    assert message in shoal("say", "Hello", *options, status=1).stderr
