"""With `pytest -p tests.no_skips`, as in CI, whatever is skipped fails."""

import pytest


def _failed_if_skipped(report):
    if report.skipped:
        cause = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in this run. {cause}"
        # pytest does not count a failure that was expected.
        vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))
