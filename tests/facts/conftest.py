import pytest


@pytest.fixture
def database(both_databases):
    pass
