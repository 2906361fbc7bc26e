"""The Korean has one word for one thing, in the catalogue, the explanations and the lessons."""

import re
import tomllib

import pytest
from babel.messages.pofile import read_po

from learnscope import resources

# Wherever the English has the term, the Korean has its word.
TERMS = {
    "bias": "편향",
    "overfit": "과적합",
    "underfit": "과소적합",
    "decision boundar": "결정 경계",
    "confusion matri": "혼동 행렬",
    "sensitivity": "민감도",
    "specificity": "특이도",
    "precision": "정밀도",
    "true positive": "진양성",
    "false positive": "위양성",
    "true negative": "진음성",
    "false negative": "위음성",
    "cross-valid": "교차 검증",
    "inference": "추론",
    "error rate": "오류율",
    "probe": "예측 지점",
    "prevalence": "양성 비율",
    "random subsampling": "랜덤 서브샘플링",
    "base model": "기저 모형",
    "adaboost": "AdaBoost",
    "interaction": "교호작용",
    "threshold": "임계값",
}
LABELS = {
    "Variance": "분산",
    "Recall": "재현율",
    "Accuracy": "정확도",
    "Predictor": "독립 변수",
    "Response": "종속 변수",
    "Tree": "의사결정나무",
    "Members": "분류기 수",
    "Baseline": "베이스라인",
}
# Other words for the same things. 트리 is left for a search tree, and for the number of trees.
SYNONYMS = re.compile(
    "반응값|반응 ?변수|설명 ?변수|예측 ?변수|독립변수|종속변수|교차검증|과대적합|오분류율|오차율"
    "|탐침|유병률|부표집|기본 모형|기준 모형|에이다부스트|구성원|모델|상호작용|제곱 오차"
    "|결정 트리|(?<![가-힣])(나무|트리(?! 탐색| 수))"
)


def pairs_in(value):
    if isinstance(value, dict) and "ko" in value:
        yield value["en"], value["ko"]
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from pairs_in(each)


def prose(text):
    """On one line, and without placeholders and formulas."""
    return " ".join(re.sub(r"\$\$.*?\$\$|\[\[.*?\]\]|\{.*?\}", "", text, flags=re.DOTALL).split())


@pytest.fixture(scope="module")
def catalogue():
    with (resources.FOLDER / "locale/ko/LC_MESSAGES/learnscope.po").open("rb") as file:
        return {each.id: each.string for each in read_po(file) if each.id and each.string}


@pytest.fixture(scope="module", params=["catalogue", "explanations", "lessons"])
def pairs(request, catalogue):
    if request.param == "catalogue":
        found = list(catalogue.items())
    else:
        files = (resources.FOLDER / request.param).glob("*.toml")
        found = list(pairs_in([tomllib.loads(path.read_text(encoding="utf-8")) for path in files]))
    assert len(found) > 100
    return [(prose(english).lower(), prose(korean)) for english, korean in found]


def test_a_term_is_always_translated_by_its_word(pairs):
    strays = [
        (term, korean)
        for english, korean in pairs
        for term, word in TERMS.items()
        if term in english and word not in korean
    ]
    assert strays == []


def test_no_synonym_of_a_term_is_used(pairs):
    assert [korean for _english, korean in pairs if SYNONYMS.search(korean)] == []


def test_the_labels_are_the_terms(catalogue):
    assert {label: catalogue[label] for label in LABELS} == LABELS
