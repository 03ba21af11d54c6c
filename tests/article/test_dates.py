import subprocess
import sys
from datetime import UTC, datetime

import pytest
from sites import rss

from newsprism.article.dates import AmbiguousDate, parse_date
from newsprism.errors import InputError


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "2024-03-25",
            "2024/03/25",
            "20240325",
            "25.03.2024",
            "25/03/2024",
            "3/25/2024",
            "25/03/24",
            "25-Mar-24",
        ),
        *("March 25, 2024", "Monday 25 March 2024", "25. März 2024", "25 de marzo de 2024", "2024年3月25日"),
        *(
            "Mon Mar 25 00:00:00 2024",
            "Mon, 25 Mar 2024 01:00:00 +0100",
            "3/25/2024 12:00 AM",
            "20240325T000000Z",
        ),
        *(1711324800, 1711324800000, "20240325000000", 45376, 45376.0),
    ],
)
def test_spellings_of_one_date(spelling):
    assert parse_date(spelling) == datetime(2024, 3, 25, tzinfo=UTC)


@pytest.mark.parametrize("spelling", ["2024/03/04", "04.03.2024", "2024.03.04", "4 Mar 2024"])
def test_day_and_month_are_not_swapped(spelling):
    assert parse_date(spelling) == datetime(2024, 3, 4, tzinfo=UTC)


def test_an_ambiguous_date_needs_an_order():
    with pytest.raises(AmbiguousDate):
        parse_date("01/02/2024")
    assert (parse_date("01/02/2024", "dmy").month, parse_date("01/02/2024", "mdy").month) == (2, 1)


@pytest.mark.parametrize(
    "spelling", ["March 2024", "2024", "2024-03", "yesterday", "25 March", "0001-01-01", "soon"]
)
def test_missing_parts_are_not_invented(spelling):
    with pytest.raises(InputError):
        parse_date(spelling)


def test_text_that_cannot_be_a_date_does_not_load_every_language(write):
    feed = write("feed.xml", rss([("1", "Undated", "Summary.", "")]))
    table = write("table.csv", "title,date\nOne,unknown\nTwo,3 days ago\n")
    script = "import sys, newsprism; print(len(newsprism.read(sys.argv[1:])), 'dateparser' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, feed, table], text=True) == "3 False\n"
