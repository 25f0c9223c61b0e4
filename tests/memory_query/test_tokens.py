import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_query import tokens
from memory_tiered.text import index_text

# Language, a stored text, and a query that has only another form of one of its words.
FORMS = [
    ("English", "We deployed the services on Friday", "deployment"),
    ("English", "She bought the licences", "buy"),
    ("English", "Stopped the retries", "retry"),
    ("Russian", "Ира любит зелёный чай", "расскажи про Иру"),
    ("Russian", "Иван отвечает за релизы", "Иваном"),
    ("Russian", "Позвонить Марии завтра", "Мария"),
    ("Russian", "Павел ведёт бухгалтерию", "Павла"),
    ("Russian", "Сергей чинит принтер", "Сергею"),
    ("Russian", "Купили новую ёлку", "ЕЛКА"),
    ("Ukrainian", "Перевірити налаштування серверів", "сервери"),
    ("Bulgarian", "Паролата се сменя често", "парола"),
    ("German", "Die Datenbanken werden nachts gesichert", "Datenbank"),
    ("German", "Zwei Häuser stehen leer", "Haus"),
    ("Dutch", "De bestanden staan klaar", "bestand"),
    ("Swedish", "Filerna sparas varje natt", "filer"),
    ("Danish", "Bilerne holder udenfor", "biler"),
    ("Norwegian", "Kundene venter", "kunden"),
    ("Spanish", "Las canciones están guardadas", "canción"),
    ("Portuguese", "As configurações mudaram", "configuração"),
    ("Italian", "Le macchine sono spente", "macchina"),
    ("French", "Les journaux sont archivés", "journal"),
    ("Romanian", "Lista fișierelor lipsește", "fișierul"),
    ("Turkish", "Dosyaları her gece yedekle", "dosyadan"),
    ("Finnish", "Tiedot ovat tietokannassa", "tietokannasta"),
    ("Hungarian", "A könyvekben van", "könyv"),
    ("Indonesian", "Laporannya sudah dikirim", "laporan"),
    ("Polish", "Problem z serwerami", "serwerów"),
    ("Czech", "Chyba v souborech", "soubory"),
    ("Greek", "Οι λογαριασμοί έκλεισαν", "λογαριασμός"),
    ("Arabic", "تم حفظ الملفات", "ملف"),
    ("Hebrew", "המחשבים כבויים", "מחשב"),
    ("Hindi", "किताबों की सूची", "किताबें"),
    ("Vietnamese", "Đường truyền rất chậm", "duong truyen"),
    ("Chinese", "我的猫叫咪咪", "猫"),
    ("Chinese", "数据库每天凌晨备份", "怎么备份数据库"),
    ("Japanese", "東京のサーバーを再起動した", "ｻｰﾊﾞｰ"),
    ("Korean", "비밀번호를 변경했습니다", "비밀번호"),
    ("Korean", "책을 읽었다", unicodedata.normalize("NFD", "책")),
    ("Thai", "ฐานข้อมูลสำรองทุกคืน", "สำรอง"),
    ("Thai", "ไปทะเล", "ไป"),
    ("accents", "Office in Zürich", unicodedata.normalize("NFD", "ZÜRICH")),
    ("accents", unicodedata.normalize("NFD", "Crème brûlée"), "brulee"),
    ("width", "ＧＰＵ quota", "gpu"),
]

CODE = [
    ("Call load_user_profile first", ["load_user_profile", "loadUserProfile", "profile"]),
    ("parseHTTPHeader is slow", ["parseHTTPHeader", "parsehttpheader", "http header"]),
    ("Edit src/billing/invoice.py", ["src/billing/invoice.py", "src\\billing\\invoice.py", "invoice.py", "billing"]),
    ("Push with --force", ["--force"]),
    ("Force a clean slate", ["slate force"]),
    ("The C++ build needs clang", ["C++", "c++?"]),
    ("The C# build needs mono", ["C#"]),
    ("Keep .env out of git", [".env"]),
    ("The env is staging", ["staging env"]),
    ("Pin to v2.14.3", ["2.14.3", "v2.14.3", "2.14"]),
    ("Pin to 3.14.2", ["3.14.2"]),
    ("TS2345 means a wrong argument", ["TS2345", "ts2345", "2345"]),
    ("Never run rm -rf here", ["rm -rf", "-rf"]),
    ("Install with uv", ["uv"]),
    ("Plots are made in R", ["R"]),
    ("Commit 9f3a1c7 broke it", ["9f3a1c7"]),
]


def test_a_word_is_found_in_another_form(memory):
    ids = memory.add_all(text for _, text, _ in FORMS)
    missed = [case for case, entry in zip(FORMS, ids, strict=True) if memory.ids(case[2])[:1] != [entry]]
    assert missed == []


def test_code_words_are_found_whole_and_by_their_parts(memory):
    ids = memory.add_all(text for text, _ in CODE)
    asked = [(query, entry) for (_, queries), entry in zip(CODE, ids, strict=True) for query in queries]
    assert [query for query, entry in asked if memory.ids(query)[:1] != [entry]] == []


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("TS2322 again", "TS2345"),
        ("据说很好", "数据库"),
        ("非书资料", "飞书"),
        ("Read the note", "not"),
        ("Restart the container", "content"),
        ("重启 container", "content"),
    ],
)
def test_a_scrap_of_a_word_is_no_match(memory, stored, asked):
    memory.add(stored)
    assert memory.ids(asked) == []


def test_chinese_and_pinyin_find_each_other(memory):
    memory.fill(100)
    texts = ["飞书Token每分钟限500次", "feishu doc create参数详解", "飞书Block API创建Callout流程"]
    lines = {f"[{entry}] {text}" for entry, text in zip(memory.add_all(texts), texts, strict=True)}
    memory.add("上午开会")
    assert set(memory.lines("飞书上传")) == set(memory.lines("feishu")) == lines


def test_stop_words_count_only_when_there_is_nothing_else(memory):
    band, _ = memory.add_all(["The Who played", "Who owns the billing service"])
    assert band in memory.ids("the who")
    assert band not in memory.ids("who has the billing")


@pytest.mark.parametrize(
    "cases",
    [
        "Ира Иры Ире Иру Ирой",
        "Михаил Михаила Михаилу Михаилом Михаиле",
        "Лев Льва Льву Львом Льве",
        "Павел Павла Павлу Павлом Павле",
        "Илья Ильи Илье Илью Ильёй",
        "Наталья Натальи Наталье Наталью Натальей",
        "Дмитрий Дмитрия Дмитрию Дмитрием Дмитрии",
        "Андрей Андрея Андрею Андреем Андрее",
        "Артём Артёма Артёму Артёмом Артёме",
        "Людмила Людмилы Людмиле Людмилу Людмилой",
        "Игорь Игоря Игорю Игорем Игоре",
        "Николай Николая Николаю Николаем Николае",
        "Зоя Зои Зое Зою Зоей",
    ],
)
def test_every_case_of_a_russian_name_is_one_term(cases):
    assert len(set(index_text.terms(cases))) == 1


def test_terms_are_stems_without_stop_words():
    assert index_text.terms("The tests were failing") == index_text.terms("test fails") == ["test", "fail"]


@given(st.text() | st.text('aB1._-/+# "`*,<(\n\u0338é的中文'))
def test_terms_are_the_same_chunk_by_chunk_as_for_the_whole_text(text):
    whole = [tokens.stem(word) for word in tokens.words(text) if word not in tokens.STOP_WORDS]
    assert index_text.terms(text) == whole


def test_the_word_tables_are_folded():
    lines = Path(tokens.__file__).with_name("languages.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.partition(":")[2].split() for line in lines if line and not line.startswith("#")]
    assert [word for row in rows for word in row if tokens.fold(word) != word] == []
    assert all(len({">" in word for word in row}) == 1 for row in rows)


@given(st.text())
def test_a_term_is_one_word_to_fts5(text):
    for term in index_text.terms(text):
        assert term.split() == [term]
        assert all(not c.isascii() or c.isalnum() or c in "/\\._-+#" for c in term)


def test_every_character_gives_terms_that_fts5_keeps_whole():
    odd = [chr(code) for code in range(0x80, 0x20000) if unicodedata.decomposition(chr(code))]
    terms = index_text.terms(" ".join(f"{c} a{c}_{c}" for c in odd))
    assert all(term and all(not c.isascii() or c.isalnum() or c in "/\\._-+#" for c in term) for term in terms)
