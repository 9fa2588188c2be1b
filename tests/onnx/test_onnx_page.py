"""The page of operators says what the binary runs."""

import runpy
from pathlib import Path

from onnx_graphs import Infer, graph, model_of, node

SCRIPT = runpy.run_path(Path(__file__).parents[2] / "scripts" / "operator_page.py")


def test_the_page_is_up_to_date():
    assert SCRIPT["PAGE"].read_text() == SCRIPT["page"](), "run: python3 scripts/operator_page.py"


def test_the_binary_knows_every_listed_operator(shoal, tmp_path):
    families = SCRIPT["families"]()
    assert all(families.values())
    names = [name for family in families.values() for name in family]
    assert len(set(names)) == len(names)
    parts = [name.rpartition(".") for name in [*names, "Unheard"]]
    model = model_of(graph([node(name, [], [], domain=domain) for domain, _, name in parts]))
    assert "unsupported operators: Unheard\n" in Infer(shoal, tmp_path).refusal(model, status=3)
