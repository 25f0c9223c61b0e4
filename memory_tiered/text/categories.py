"""The few categories under which the night files L3 entries, and their names in each language."""

CATEGORIES = {
    "architecture": {"en": "Architecture", "zh": "架构", "ru": "Архитектура"},
    "code": {"en": "Code", "zh": "代码", "ru": "Код"},
    "testing": {"en": "Testing", "zh": "测试", "ru": "Тестирование"},
    "data": {"en": "Data", "zh": "数据", "ru": "Данные"},
    "performance": {"en": "Performance", "zh": "性能", "ru": "Производительность"},
    "security": {"en": "Security", "zh": "安全", "ru": "Безопасность"},
    "delivery": {"en": "Delivery", "zh": "交付", "ru": "Выпуск"},
    "tools": {"en": "Tools", "zh": "工具", "ru": "Инструменты"},
    "product": {"en": "Product", "zh": "产品", "ru": "Продукт"},
    "collaboration": {"en": "Collaboration", "zh": "协作", "ru": "Совместная работа"},
    "general": {"en": "General", "zh": "通用", "ru": "Общее"},
}


def category_name(category: str, language: str) -> str:
    """An imported entry may bring a category of its own, which is shown as it is."""
    return CATEGORIES.get(category or "general", {}).get(language, category)
