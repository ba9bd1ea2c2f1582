"""Reads the histories of a run through the tool."""

import io
import json

import pandas

from pak_tool import pak


def export(run, *words, status=0):
    return pak("export", "--format", "history", "-o", "-", run, *words, status=status)


def history(run, *words):
    return pandas.read_csv(io.StringIO(export(run, *words).stdout))


def summary_waits(run, name):
    """{the components waited for: seconds}"""
    components = json.loads(pak("summary", "--json", run).stdout)["components"]
    (component,) = (each for each in components if each["name"] == name)
    return {"+".join(wait["components"]): wait["seconds"] for wait in component["waits_for"]}
