import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_tiered.text.relative_days import anchored
from tests.support.pairs import pairs

TUESDAY = "2026-03-03"


@pytest.mark.parametrize(
    ("said", "kept"),
    pairs("""
        The freeze starts tomorrow. | The freeze starts on 2026-03-04.
        Yesterday we moved the blog. | On 2026-03-02 we moved the blog.
        The key expires the day after tomorrow. | The key expires on 2026-03-05.
        From today, always deploy by hand. | From 2026-03-03, always deploy by hand.
        Tomorrow's release is off. | Tomorrow's (2026-03-04) release is off.
        The freeze starts next Monday. | The freeze starts next Monday (2026-03-09).
        The freeze starts this Friday. | The freeze starts this Friday (2026-03-06).
        The freeze starts next Friday. | The freeze starts next Friday (as of 2026-03-03).
        The office moves next month. | The office moves next month (as of 2026-03-03).
        The freeze starts in two weeks. | The freeze starts in two weeks (2026-03-17).
        We moved 3 days ago. | We moved 3 days ago (2026-02-28).
        账单冻结明天开始。 | 账单冻结 2026-03-04 开始。
        从今天起一律手动部署。 | 从 2026-03-03 起一律手动部署。
        下周五开始冻结。 | 下周五 (2026-03-13)开始冻结。
        下个月搬家。 | 下个月（相对于 2026-03-03）搬家。
        冻结三天后开始。 | 冻结三天后 (2026-03-06)开始。
        Заморозка начинается завтра. | Заморозка начинается 2026-03-04.
        Ключ истекает послезавтра. | Ключ истекает 2026-03-05.
        С завтрашнего дня деплоим вручную. | С 2026-03-04 деплоим вручную.
        Заморозка начнётся через неделю. | Заморозка начнётся через неделю (2026-03-10).
        Переезд на следующей неделе. | Переезд на следующей неделе (считая от 2026-03-03).
    """),
)
def test_a_relative_day_is_made_plain_once(said, kept):
    assert anchored(said, TUESDAY) == kept
    assert anchored(kept, "2026-12-25") == kept


@pytest.mark.parametrize(
    "text",
    [
        "Name the dump after today's date.",
        "The nightly report covers yesterday.",
        'Call date.today() or `today`, and label the tab "Today".',
        "Use the Tomorrow-Night theme from themes/tomorrow.",
        "Keep the logs of the last week.",
        "A token expires in 3 days.",
        "文件名用今天的日期。",
        "以后天气数据走缓存，说明日志里要有这个周期。",
        "Завтрак в девять.",
        "Логи удаляются через 30 дней.",
    ],
)
def test_what_means_no_one_day_is_left(text):
    assert anchored(text, TUESDAY) == text


@given(
    st.lists(
        st.sampled_from(["next ", "Friday", "today", "下", "周", "日", "明天", "后", " ago", "2 ", "days", "'s", "`"])
    )
)
def test_only_days_are_put_in(pieces):
    text = "".join(pieces)
    assert anchored(text, TUESDAY) == text or "2026-" in anchored(text, TUESDAY)
