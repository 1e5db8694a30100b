import numpy as np
import pyarrow as pa

from tenor.schemas.recipe import TopicPriors
from tenor.udfs.sparse import Sparse
from tenor.udfs.topics.matching import matched
from tenor.udfs.topics.model import WordTopicTable


def table(words, counts):
    rows, topics = np.nonzero(counts)
    cells = Sparse(rows << 32 | topics, np.array(counts)[rows, topics])
    return WordTopicTable.from_cells(pa.array(words), [cells], 0, TopicPriors(topics=3, alpha=1, beta=0.01))


def test_of_several_matches_the_likeliest_top_word_wins_and_a_topic_with_none_is_carried_over(monkeypatch):
    monkeypatch.setattr("tenor.udfs.topics.matching.TOP_WORDS", 2)
    src = table(["fish", "net", "tax", "war"], [[5, 0, 0], [5, 0, 0], [0, 8, 0], [0, 0, 9]])
    tgt = table(
        ["poisson", "filet", "impôt", "taxe", "guerre"], [[0, 6, 9], [0, 6, 3], [0, 1, 0], [0, 1, 0], [7, 0, 0]]
    )
    links = pa.table({"src": [0, 1, 2, 2, 3], "tgt": [0, 1, 2, 3, 4], "count": [1, 1, 3, 1, 1]})
    result, found = matched(src, tgt, links)
    assert found == 2
    assert result.dense(result.counts).T.tolist() == [[9, 3, 0, 0, 0], [0, 0, 6, 2, 0], [0, 0, 0, 0, 7]]
