import base64
import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewbot.tokens.estimate import PIECE, estimate_tokens
from tests.support.tokens import tokens

NOISE = random.Random(0).randbytes(3000)
SAMPLES = {
    "code": Path(json.decoder.__file__).read_text(),
    "prose": "A reviewer that has read half of a change should say which half it was.\n\n" * 9,
    "json": json.dumps([{"id": n, "name": f"item {n}", "tags": []} for n in range(50)], indent=2),
    "base64": base64.encodebytes(NOISE).decode(),
    "hex": NOISE.hex(),
    "chinese": "这个工具会在代码审查开始之前估算费用。它还会列出审查者没有读过的文件。\n",
    "japanese": "このツールは、レビューの前に費用を見積もり、読まれなかったファイルを示します。\n",
    "korean": "이 도구는 검토를 시작하기 전에 비용을 계산하고 읽지 않은 파일을 알려 줍니다.\n",
}
TEXT = st.text(st.sampled_from("ab Z_1.{\t\r\n") | st.characters())


@pytest.mark.parametrize("kind", SAMPLES)
def test_it_is_near_the_exact_count(kind):
    assert estimate_tokens(SAMPLES[kind]) == pytest.approx(tokens(SAMPLES[kind]), rel=0.15)


@given(TEXT)
def test_only_the_empty_text_is_free_and_no_character_is_passed_over(text):
    assert (estimate_tokens(text) > 0) == bool(text)
    assert "".join(PIECE.findall(text)) == text


@given(st.lists(TEXT))
def test_lines_joined_cost_no_more_than_apart(texts):
    lines = [text + "\n" for text in texts]
    assert estimate_tokens("".join(lines)) <= sum(map(estimate_tokens, lines))


def test_a_long_text_costs_the_sum_of_its_parts():
    part = "total = price * 3  # \udcff\n" * 100
    assert estimate_tokens(part * 200) == 200 * estimate_tokens(part)
