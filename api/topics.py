"""Bilingual topics: the steps `train` and `infer`, and `load` for a model's arrays."""

import os
from collections.abc import Callable

from tenor.calls import python_call
from tenor.schemas.steps.topics import TopicsInfer, TopicsTrain
lazy from tenor.jobs.runtime.folder import Folder
lazy from tenor.jobs.runtime.storage import Location
lazy from tenor.jobs.runtime.topic_models import TopicModel

train: Callable[..., Folder] = python_call(TopicsTrain)
infer: Callable[..., Folder] = python_call(TopicsInfer)


def load(path: str | os.PathLike[str]) -> TopicModel:
    """Open the output of `train`."""
    return TopicModel(Folder.open(Location.parse(os.fspath(path)), ("topic model",)))
