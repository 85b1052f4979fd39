import functools

import pytest
from report_runs import STATUSES, compare


@pytest.fixture(scope="session")
def run_of(repdiff, tmp_path_factory):
    @functools.cache
    def run(kind):
        folder = tmp_path_factory.mktemp(kind.__name__)
        result = compare(repdiff, folder, *kind(folder))
        assert result.status == STATUSES[kind]
        return result

    return run


@pytest.fixture(params=STATUSES, ids=lambda kind: kind.__name__)
def any_run(request, run_of):
    return run_of(request.param)
