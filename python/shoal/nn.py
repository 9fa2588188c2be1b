"""Activations, layers and losses. A layer is a function of its input and its weights."""

from shoal._core.nn import *  # noqa: F403
