"""The programs in examples/ do what they say."""

import subprocess


def test_the_classifier_learns(shoal):
    output = subprocess.check_output([shoal.path.with_name("shoal_example_classifier")], text=True)
    name, accuracy = output.splitlines()[-1].split()
    assert name == "accuracy"
    assert float(accuracy) > 0.95
