"""Each kind of question: its wording, the answers that it takes, and what each of them does."""

from dataclasses import dataclass

from memory_tiered.config import LANGUAGES

Words = tuple[str, str, str]  # in the order of LANGUAGES


@dataclass(frozen=True)
class Kind:
    wording: Words
    effects: dict[str, str]  # by answer; each is a key of EFFECTS


def in_language(words: Words, language: str) -> str:
    return words[LANGUAGES.index(language)]


ANSWERS: dict[str, Words] = {
    "yes": ("yes", "是", "да"),
    "no": ("no", "否", "нет"),
    "outdated": ("outdated", "已过时", "устарело"),
    "changed": ("changed to", "改为", "теперь так"),
    "forget": ("forget", "忘掉", "забыть"),
    "later": ("later", "稍后", "позже"),
    "never": ("never ask again", "不再询问", "больше не спрашивать"),
}

EFFECTS: dict[str, Words] = {
    "nothing": ("change nothing", "不做改动", "ничего не менять"),
    "keep_both": ("keep both", "两条都保留", "оставить обе записи"),
    "confirm": (
        "keep {entry}, and trust it more",
        "保留 {entry} 并提高可信度",
        "оставить {entry} и больше ей доверять",
    ),
    "overrule_file": (
        "keep {entry}; {file} is yours to edit",
        "保留 {entry}；{file} 请自行修改",
        "оставить {entry}; {file} поправьте сами",
    ),
    "leave_files": (
        "close the question; the files are yours to edit",
        "关闭此问题；文件请自行修改",
        "закрыть вопрос; файлы поправьте сами",
    ),
    "adopt": ("keep {entry} as your own words", "把 {entry} 记为你亲口确认的", "считать {entry} вашими словами"),
    "release": ("give {entry} to agents", "把 {entry} 提供给智能体", "передавать {entry} агентам"),
    "unflag": ("keep {entry} as it is", "{entry} 保持不变", "оставить {entry} как есть"),
    "pin": ("pin {entry}", "置顶 {entry}", "закрепить {entry}"),
    "merge": ("merge {other} into {entry}", "把 {other} 并入 {entry}", "объединить {other} с {entry}"),
    "end": ("end {entry}; it stays in the history", "停用 {entry}，历史保留", "завершить {entry}; история сохранится"),
    "end_other": ("keep {entry}, end {other}", "保留 {entry}，停用 {other}", "оставить {entry}, завершить {other}"),
    "end_first": ("end {entry}, keep {other}", "停用 {entry}，保留 {other}", "завершить {entry}, оставить {other}"),
    "retract": ("end {entry} as never true", "撤销 {entry}：从未成立", "отозвать {entry} как ошибочную"),
    "end_project": (
        "end the lessons of {project} that are not pinned",
        "停用 {project} 中未置顶的经验",
        "завершить незакреплённые записи проекта {project}",
    ),
    "change": ("give {entry} your text", "用你写的内容更新 {entry}", "заменить текст {entry} вашим"),
    "change_both": (
        "give {entry} your text, end {other}",
        "用你写的内容更新 {entry}，停用 {other}",
        "заменить текст {entry} вашим, завершить {other}",
    ),
    "take_note": ("give {entry} the note's text", "用笔记的内容更新 {entry}", "заменить текст {entry} текстом заметки"),
    "bring_back": ("bring {entry} back", "恢复 {entry}", "вернуть {entry}"),
    "leave_out": ("do without {entry}", "不再保留 {entry}", "обойтись без {entry}"),
    "save": ("save it", "记下来", "сохранить"),
    "save_text": ("save your text instead", "改为记下你写的内容", "сохранить ваш текст"),
    "forget": ("erase {entry} for good", "彻底删除 {entry}", "стереть {entry} навсегда"),
    "later": ("ask again in a week", "一周后再问", "спросить через неделю"),
    "never": ("change nothing, and drop the matter", "不做改动，也不再提起", "ничего не менять и закрыть тему"),
}

_EDITS = {"outdated": "end", "changed": "change", "forget": "forget"}
_STILL_TRUE = {"yes": "confirm", "no": "end", **_EDITS}
ALWAYS = {"later": "later", "never": "never"}

KINDS = {
    "edit_clash": Kind(
        (
            "You edited this note while its entry changed. Take the note's text?",
            "你修改这篇笔记时，条目本身也变了。采用笔记里的内容吗？",
            "Пока вы правили заметку, запись изменилась. Взять текст заметки?",
        ),
        {"yes": "take_note", "no": "unflag", **_EDITS},
    ),
    "lost": Kind(
        (
            "The backup that you restored lacks this entry. Bring it back?",
            "你恢复的备份里没有这一条。要找回它吗？",
            "В восстановленной копии нет этой записи. Вернуть её?",
        ),
        {"yes": "bring_back", "no": "leave_out", "forget": "forget"},
    ),
    "conflict": Kind(
        (
            "These two seem to conflict. Does the first replace the second?",
            "这两条似乎互相矛盾。第一条取代第二条吗？",
            "Похоже, эти записи противоречат друг другу. Первая заменяет вторую?",
        ),
        {"yes": "end_other", "no": "keep_both", **_EDITS, "outdated": "end_first", "changed": "change_both"},
    ),
    "same": Kind(
        ("Are these two the same?", "这两条是同一回事吗？", "Это одно и то же?"),
        {"yes": "merge", "no": "keep_both", **_EDITS, "changed": "change_both"},
    ),
    "corrected": Kind(
        (
            "This was recalled, and you corrected it. Is it still true?",
            "这条被调用后，你纠正了它。它还成立吗？",
            "Агент вспомнил это, а вы его поправили. Это ещё верно?",
        ),
        _STILL_TRUE,
    ),
    "contradicted": Kind(
        (
            "You have since said otherwise. Is this still true?",
            "你后来的说法与此不同。它还成立吗？",
            "Позже вы говорили иначе. Это ещё верно?",
        ),
        _STILL_TRUE,
    ),
    "reported": Kind(
        (
            "This was reported as outdated. Is it still true?",
            "这条被反馈为已过时。它还成立吗？",
            "Эту запись отметили как устаревшую. Она ещё верна?",
        ),
        _STILL_TRUE,
    ),
    "file_conflict": Kind(
        (
            "This disagrees with {file}. Is the entry still true?",
            "这条与 {file} 不一致。条目还成立吗？",
            "Это расходится с {file}. Запись ещё верна?",
        ),
        _STILL_TRUE | {"yes": "overrule_file"},
    ),
    "files_disagree": Kind(
        (
            "Your agents are told two things. Do these lines disagree?",
            "你的智能体读到了两种说法。这两行互相矛盾吗？",
            "Агенты получают разные указания. Эти строки противоречат друг другу?",
        ),
        {"yes": "leave_files", "no": "nothing"},
    ),
    "principle": Kind(
        (
            "A lesson under this principle changed. Does it still hold?",
            "这条原则所依据的经验变了。它还成立吗？",
            "Один из уроков под этим принципом изменился. Принцип ещё верен?",
        ),
        _STILL_TRUE | {"yes": "unflag"},
    ),
    "pin": Kind(
        (
            "You have had to say this again. Pin it?",
            "这条你不得不重复说过。要置顶吗？",
            "Вам пришлось это повторять. Закрепить?",
        ),
        {"yes": "pin", "no": "nothing", **_EDITS},
    ),
    "risky": Kind(
        (
            "This way round a failure may do harm. May agents be given it unasked?",
            "这个绕过故障的办法可能有风险。可以主动提供给智能体吗？",
            "Этот обход ошибки может навредить. Передавать его агентам без запроса?",
        ),
        {"yes": "release", "no": "nothing", **_EDITS},
    ),
    "inferred": Kind(
        ("An agent inferred this. Is it true?", "这条是智能体推断的。属实吗？", "Это вывод агента. Он верен?"),
        {"yes": "adopt", "no": "retract", **_EDITS},
    ),
    "claimed": Kind(
        (
            "An agent saved this as your wish. Should every session start with it?",
            "智能体把这条记成了你的要求。要在每次会话开始时告知吗？",
            "Агент записал это как ваше пожелание. Сообщать его в начале каждой сессии?",
        ),
        {"yes": "adopt", "no": "nothing", **_EDITS},
    ),
    "idle_project": Kind(
        (
            "Nobody has mentioned {project} since {since}. Are its lessons still current?",
            "自 {since} 起没人提过 {project}。它的经验还适用吗？",
            "О проекте {project} не вспоминали с {since}. Его записи ещё актуальны?",
        ),
        {"yes": "nothing", "no": "end_project", "outdated": "end_project"},
    ),
    "faded": Kind(
        (
            "This has long been neither used nor confirmed. Is it still true?",
            "这条很久没被用到，也没被确认过。它还成立吗？",
            "Этим давно не пользовались и не подтверждали. Это ещё верно?",
        ),
        _STILL_TRUE,
    ),
    "keep": Kind(
        (
            "You said this. Should your agents keep it in mind from now on?",
            "你说过这句话。要让智能体以后都记着吗？",
            "Вы это говорили. Агентам помнить об этом и впредь?",
        ),
        {"yes": "save", "no": "nothing", "changed": "save_text"},
    ),
    "about_you": Kind(
        ("Remember this about you?", "要记住这条关于你的信息吗？", "Запомнить это о вас?"),
        {"yes": "save", "no": "nothing", "changed": "save_text"},
    ),
}
