"""Writes results as JUnit XML, which CI systems show test by test."""

from xml.etree import ElementTree

from .cases import GROUPS, Case
from .grading import Results

# The element that a verdict puts in its test case. JUnit has no word for an expected failure.
_ELEMENTS = {
    "met": None,
    "failed": "failure",
    "unexpected pass": "failure",
    "expected failure": "skipped",
    "skipped": "skipped",
    "not exported": "skipped",
    "reading": "skipped",
}


def _count(element: ElementTree.Element) -> None:
    for attribute, tag in [("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")]:
        element.set(attribute, str(len(list(element.iter(tag)))))
    element.set("errors", "0")


def as_junit(results: Results, verdicts: dict[Case, str]) -> bytes:
    root = ElementTree.Element("testsuites", name="conformance")
    for group in GROUPS:
        if not (cases := [case for case in results if case.group == group]):
            continue
        suite = ElementTree.SubElement(root, "testsuite", name=group)
        for case in cases:
            test = ElementTree.SubElement(suite, "testcase", classname=group, name=case.function)
            if tag := _ELEMENTS[verdicts[case]]:
                message = f"{verdicts[case]}: {results[case]}".removesuffix(": ")
                detail = ElementTree.SubElement(test, tag, message=message)
                detail.text = f"{case.source}: {case.statement}"
        _count(suite)
    _count(root)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"
