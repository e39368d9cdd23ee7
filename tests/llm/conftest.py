import pytest

from tests.llm.scripts import Reader


@pytest.fixture
def reader(model):
    model.default = Reader()
    return model.default
