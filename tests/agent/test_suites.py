"""Well-known packages pass and fail the same tests of their own with every one of their functions observed."""

import re
import sys

import pytest


@pytest.mark.parametrize(
    ("package", "options"),
    [("jsonschema", ["--ignore-glob=*test_jsonschema_test_suite.py"]), ("zope.interface", [])],
)
def test_a_packages_own_suite_gives_the_same_results(host, package, options):
    project = host.project
    project.write("pointcuts.toml", f'[[pointcut]]\ntarget = "{package}.**:**"')
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    suite = [sys.executable, "-m", "pytest", "--pyargs", package, "-v", "--assert=plain", "--tb=no", *options]
    suite += ["-p", "no:cacheprovider", "--continue-on-collection-errors"]
    bare, observed = (
        re.findall(r"^(\S+::.+) (PASSED|FAILED|ERROR|SKIPPED|XFAIL)", done.stdout, re.MULTILINE)
        for done in (project.call(*suite), project.footfall("run", "--", *suite, status=None))
    )
    assert observed == bare
    assert sum(outcome == "PASSED" for _, outcome in bare) > 300
    assert sum(chunk.span_count for chunk in host.chunks()) > 10_000
    assert not host.losses()
