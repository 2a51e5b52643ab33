"""What a field's name says about its content."""

import functools
import re
from enum import IntEnum


class FieldRole(IntEnum):
    """In the order in which fields are preferred as the title."""

    CODE = 0
    """Identifiers, people and log lines, where only the very letters count."""
    LABEL = 1
    """A brand or a category: words, but shared by many documents."""
    BODY = 2
    UNKNOWN = 3
    NAME = 4
    HEADING = 5
    TITLE = 6


USUAL_TITLES = ("title", "name", "headline", "question", "subject", "标题")
USUAL_BODIES = ("text", "body", "content")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Languages, analyzers and types, as in title.english, name_zh and body_txt.
_SUFFIXES = _words(
    "en eng english zh cn tw hans hant chinese cjk ik smart smartcn max word pinyin py raw keyword "
    "exact std standard stem stemmed stems ngram ngrams edge shingle shingles autocomplete prefix "
    "suggest search folded analyzed simple plain html gram 2gram 3gram t s txt str value"
)
_CODES = _words(
    "id ids uid uuid guid key hash slug sku skus code isbn issn doi ean upc mpn gtin asin barcode "
    "serial number num no url uri link href path email mail phone tel mobile ip host hostname zip "
    "postcode message msg log logs stacktrace trace exception error original timestamp date"
)
_PEOPLE = _words(
    "author authors user username customer employee owner contact assignee creator person people "
    "actor actors director cast sender recipient member patient student surname firstname lastname "
    "fullname nickname"
)
_OF_A_PERSON = _words("first last full given family middle nick screen")
_LABELS = _words(
    "category categories brand brands manufacturer vendor shop store tag tags keywords type kind "
    "status level color colour size genre genres language lang city country department source"
)
_BY_WORD = (
    (FieldRole.TITLE, _words("title titles")),
    (FieldRole.HEADING, _words("headline heading subject question caption")),
    (FieldRole.BODY, _words("text body content contents description desc answer summary abstract")),
    (
        FieldRole.BODY,
        _words("details subtitle overview plot passage chunk review comment notes bio"),
    ),
    (FieldRole.NAME, _words("name names productname term")),
)
_BY_ENDING = (
    (
        FieldRole.CODE,
        "编号 编码 货号 单号 号码 姓名 作者 用户 用户名 联系人 邮箱 电话 日志 网址 链接",
    ),
    (FieldRole.LABEL, "分类 类别 类目 品牌 标签 状态 颜色 类型 品牌名称 分类名称"),
    (FieldRole.TITLE, "标题 標題"),
    (FieldRole.HEADING, "问题 問題 题目 題目 主题"),
    (FieldRole.BODY, "正文 内容 內容 描述 答案 回答 简介 簡介 摘要 详情"),
    (FieldRole.NAME, "名称 名稱 品名"),
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d*gram|[^\x00-\x7f]+")


@functools.lru_cache(maxsize=1024)
def base_of(field: str) -> str:
    """The field without a language or a sub-field: `post.headline` for `post.headline.en`."""
    parent, _, last = field.rpartition(".")
    words = [word.lower() for word in _WORD.findall(last)]
    return base_of(parent) if parent and _SUFFIXES.issuperset(words) and words else field


@functools.lru_cache(maxsize=1024)
def role_of(field: str) -> FieldRole:
    words = [word.lower() for word in _WORD.findall(field)]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    if not words:
        return FieldRole.UNKNOWN
    if not (last := words[-1]).isascii():
        fitting = (role for role, ends in _BY_ENDING if last.endswith(tuple(ends.split())))
        return next(fitting, FieldRole.UNKNOWN)
    # The name of an author or a brand is what its owner is.
    thing = words[-2] if last in ("name", "names") and len(words) > 1 else last
    if thing in _PEOPLE or thing in _CODES or (thing in _OF_A_PERSON and thing != last):
        return FieldRole.CODE
    if thing in _LABELS:
        return FieldRole.LABEL
    # The last part of a path says the most: `post.title.text` is a title, `question.answer` not.
    for word in reversed(words):
        for role, known in _BY_WORD:
            if word in known and (word != "text" or words == ["text"] or not _has_title(words)):
                return role
    return FieldRole.UNKNOWN


def _has_title(words: list[str]) -> bool:
    return any(not known.isdisjoint(words) for role, known in _BY_WORD if role > FieldRole.UNKNOWN)
