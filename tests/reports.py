"""Tables to make reports of."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

import openpyxl

HOSTILE = "😍😍 </script><img src=x onerror=document.title=1> Wow! The screen is lovely <!--"
LONG = "We waited " + "and waited " * 25 + "but the service never came."
REVIEWS = [
    ("R-1", "The battery is terrible but the screen is great.", "2024-01-30"),
    ("R-2", "Awful batteries. Shipping was wonderfully fast.", "2024-02-01"),
    ("R-3", "", "2024-02-02"),
    ("R-4", HOSTILE, "2024-02-11"),
    ("R-5", "Das Essen war schrecklich und der Kellner war sehr unfreundlich.", ""),
    ("R-6", LONG, "2024-02-12"),
    ("R-7", "This phone is sick", "2024-01-02"),
]


def workbook():
    book = openpyxl.Workbook()
    for row in [("Our reviews",), (), ("Review ID", "Review", "Date"), *REVIEWS]:
        book.active.append(row)
    book.save("reviews.xlsx")
    return "reviews.xlsx"


def table_of(rows):
    with Path("r.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    return "r.csv"


def a_year_of_two_products():
    """The phone crashes from July on. The watch does not change, though its driver is rude."""
    draw, rows = random.Random(0), [("id", "text", "product", "date")]
    for index in range(720):
        day, product = date(2024, 1, 1) + timedelta(index // 2), ("phone", "watch")[index % 2]
        text = "The driver was rude." if draw.random() < 0.2 else "Very easy to use."
        if product == "phone" and day.month > 6 and draw.random() < 0.7:
            text = "It keeps crashing."
        rows.append((f"n{index}", text, product, day))
    return table_of(rows)
