"""The outcomes of a batch, for people and for programs."""

import json
import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from .tasks import Outcome

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def table(outcomes: Sequence[Outcome]) -> str:
    rows = [row for outcome in outcomes for row in _rows(outcome)]
    rows = [("File", "Check", "Problem"), *rows] * bool(rows)
    widths = [max((len(row[column]) for row in rows), default=0) for column in range(2)]
    lines = [f"{file:{widths[0]}}  {check:{widths[1]}}  {text}" for file, check, text in rows]
    passed = sum(outcome.has_passed for outcome in outcomes)
    return "\n".join([*lines, f"Files passed: {passed} of {len(outcomes)}"])


def as_json(outcomes: Sequence[Outcome]) -> str:
    entries = [
        {
            "file": own.file,
            "passed": own.has_passed,
            "error": own.error or None,
            "problems": own.findings,
        }
        for own in outcomes
    ]
    return json.dumps({"format": "lissom-check", "version": 1, "files": entries}, indent=2)


def as_junit(outcomes: Sequence[Outcome]) -> str:
    errors = sum(bool(outcome.error) for outcome in outcomes)
    failures = sum(not outcome.has_passed for outcome in outcomes) - errors
    counts = {"tests": str(len(outcomes)), "failures": str(failures), "errors": str(errors)}
    suite = ElementTree.Element("testsuite", counts, name="lissom check")
    for outcome in outcomes:
        case = ElementTree.SubElement(suite, "testcase", classname="lissom", name=outcome.file)
        if not outcome.has_passed:
            texts = [f"{check}: {text}" for _, check, text in _rows(outcome)]
            kind = "error" if outcome.error else "failure"
            ElementTree.SubElement(case, kind, message=texts[0]).text = "\n".join(texts)
    return _NOT_IN_XML.sub("?", ElementTree.tostring(suite, "unicode", xml_declaration=True))


def _rows(outcome: Outcome) -> Iterator[tuple[str, str, str]]:
    if outcome.error:
        yield outcome.file, "file", outcome.error
    for own in outcome.findings:
        ending = " Fixed." if own["fixed"] else " --fix mends it." * own["fixable"]
        yield outcome.file, own["check"], f"{own['character']}: {own['message']}{ending}"
