"""Global lexical choice: the steps `train` and `predict`."""

from collections.abc import Callable

from tenor.calls import python_call
from tenor.schemas.steps.lexchoice import LexchoicePredict, LexchoiceTrain
lazy from tenor.jobs.runtime.folder import Folder

train: Callable[..., Folder] = python_call(LexchoiceTrain)
predict: Callable[..., Folder] = python_call(LexchoicePredict)
