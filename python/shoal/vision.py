"""Functions of images, which are [batch, channels, height, width] unless stated."""

from shoal._core.vision import *  # noqa: F403
