"""Words that carry no topic."""

import re

QUESTION_WORDS = frozenset(
    """
    什么 什么样 啥 哪 哪个 哪些 哪种 哪里 哪儿 哪家 哪位 哪年 哪一 谁 几 几个 几点 多少 多久
    多长 多大 多高 多远 怎 怎么 怎样 怎么样 怎么办 怎样才能 咋 如何 为什么 为啥 为何 何 何时 何地
    何处 何人 何种 何年 何谓 是否 甚么 为甚么
    what which who whom whose when where why how
    """.split()  # noqa: SIM905
)

STOP_WORDS = QUESTION_WORDS | frozenset(
    """
    的 地 得 了 着 过 之 所 等 吗 呢 吧 啊 呀 么 嘛 哦 啦 是 有 为 和 与 及 以及 或
    或者 还是 而 而且 并 并且 但 但是 在 于 从 向 对 对于 关于 把 被 给 让 由 以 因 因为
    所以 如果 就 都 也 还 又 才 很 最 更 再 会 能 可 可以 要 应该 个 种 些 一个 一种 一些
    一下 这 那 这个 那个 这些 那些 这样 那样 这种 其 该 此 我 你 您 他 她 它 我们 你们 他们
    她们 它们 自己 大家 请问 中 上 里 时
    a an the and or but nor if then than so as of at by for from in into on onto to with within
    without about after before against above below between among through during over under upon via
    per am is are was were be been being do does did done doing have has had having can could may
    might must shall should will would i me my we us our you your he him his she her it its they
    them their there here this that these those such any anyone anything some all each both either
    other also very just only not no too more most s t ll ve re because while until again once now
    own same few itself myself yourself himself herself themselves ourselves doesn didn isn aren
    wasn
    """.split()  # noqa: SIM905
)

NEGATIONS = frozenset({"no", "not", "without"})
"""Stop words in a hit, unless the question has them."""

_MEASURE_WORDS = "个些种年月天日号岁次位名条座类届项部首件只本家国层级块场门支度"
_ASKS_WHICH = re.compile(f"(哪[一几]?|第?几|多少)[{_MEASURE_WORDS}]份?")


def is_question_word(word: str) -> bool:
    return word in QUESTION_WORDS or _ASKS_WHICH.fullmatch(word) is not None
