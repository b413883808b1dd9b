"""Model-written, model-labelled sentences, and a generator of many more."""

import random

from latticetag.core import Example

ENGLISH = {
    "sport": [
        "The striker scored twice as the champions won the cup final.",
        "The coach praised his goalkeeper after the league match.",
        "A late goal sent the visitors top of the league.",
        "The tennis champion won the final match in straight sets.",
    ],
    "weather": [
        "Heavy rain and strong winds will sweep the coast tonight.",
        "Snow and frost are forecast for the hills.",
        "The storm brought rain and flooding to the coast.",
        "Sunshine and showers are forecast, with light winds.",
    ],
    "business": [
        "Shares fell after the bank reported lower profits.",
        "The UK firm said sales rose 25% to £3bn.",
        "Investors sold shares as interest rates climbed.",
        "The bank raised interest rates to curb inflation.",
    ],
}
CHINESE = {
    "economy": [
        "经济建设取得新的成就",
        "银行下调贷款利率",
        "股票市场今天上涨",
        "企业投资推动经济增长",
    ],
    "sport": ["足球比赛今晚开始", "篮球队赢得冠军", "运动员打破世界纪录", "教练称赞足球队员"],
}


def examples(texts=ENGLISH):
    return [
        Example(f"{label}{number}", label, text)
        for label, sentences in texts.items()
        for number, text in enumerate(sentences)
    ]


def made_up(count, labels="abc", seed=0, on_subject=0.25):
    """Passages of nonsense words, some from the label's own stock and the rest shared."""
    draw = random.Random(seed)

    def word(label):
        stock = label if draw.random() < on_subject else "x"
        return stock + "".join(
            chr(97 + int(digit)) for digit in str(int(draw.paretovariate(0.3)) % 3000)
        )

    chosen = [draw.choice(labels) for _ in range(count)]
    return [
        Example(f"{seed}-{number}", label, " ".join(word(label) + "q" for _ in range(12)))
        for number, label in enumerate(chosen)
    ]
