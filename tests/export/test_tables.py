import csv
import io

import numpy as np
import pytest

from lrh_core.export.tables import to_csv


def cells(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    "text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=x", "\r-x", "- item", "--1+1", "==1", "-1e", "  =1+1", "\uff1d1"]
)
def test_no_text_or_heading_is_a_formula(text):
    assert cells(to_csv([text], [[text]])) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize("text", ["-12,50", "-1.234,5 €", "+5", "-7%", "-", "--", "=", "\tx", "007", "a=b"])
def test_what_a_spreadsheet_would_not_run_stays_as_it_is(text):
    assert cells(to_csv([text], [])) == [[text]]


def test_numbers_stay_numbers_and_gaps_stay_empty():
    row = [-1, -0.5, np.float32(-0.1), np.float64(-2.5), np.int64(-3), None, float("nan"), "-1"]
    assert to_csv("abcdefgh", [row]).endswith(b'\r\n-1,-0.5,-0.1,-2.5,-3,"","","-1"\r\n')


def test_excel_is_told_the_encoding_and_texts_stay_whole():
    row = ["😃 你好", 'a "b", c;=1', "two\nlines"]
    content = to_csv(["a", "b", "c"], iter([row]))
    assert content.startswith(b"\xef\xbb\xbf")
    assert cells(content)[1] == row
