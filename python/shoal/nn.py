"""Activations, layers, losses and training. A layer is a function of its input and its weights."""

from shoal._core.nn import *  # noqa: F403
from shoal._core.ops import layer_norm as layer_norm
from shoal._training import AdamW as AdamW
from shoal._training import Schedule as Schedule
from shoal._training import Sgd as Sgd
from shoal._training import State as State
from shoal._training import Trainer as Trainer
