"""Small models of how Moodle and Canvas read an export and mark it. They share no code with the exporter."""

import csv
import html
import re
import zipfile
from dataclasses import dataclass
from fractions import Fraction
from xml.etree import ElementTree

FIELD = re.compile(r"\{(\d*):(NUMERICAL|SHORTANSWER|MULTICHOICE|MULTIRESPONSE_H):(.*?)\}", re.DOTALL)
ALTERNATIVE = re.compile(r"(=|%(-?[\d.]+)%)(.+?)(?:(?<!&)#(.*))?", re.DOTALL)


def shown(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


@dataclass
class Field:
    weight: int
    type: str
    alternatives: list

    @classmethod
    def parse(cls, found):
        alternatives = []
        for text in found[3].split("~"):
            _, percent, answer, feedback = ALTERNATIVE.fullmatch(text).groups()
            answer = html.unescape(answer)
            answer = shown(answer) if found[2].startswith("MULTI") else answer
            alternatives.append((Fraction(percent or 100) / 100, answer, shown(html.unescape(feedback or ""))))
        return cls(int(found[1]), found[2], alternatives)

    @property
    def key(self):
        right = [answer for credit, answer, _ in self.alternatives if credit == 1]
        if self.type == "MULTIRESPONSE_H":
            return "; ".join(right)
        return right[0].partition(":")[0] if self.type == "NUMERICAL" else right[0].replace("\\*", "*")

    @property
    def wrong(self):
        if self.type.startswith("MULTI"):
            return next(answer for credit, answer, _ in self.alternatives if credit <= 0)
        return "987654.321"

    def mark(self, response):
        """The credit and the feedback."""
        if self.type == "MULTIRESPONSE_H":
            right = sum(credit == 1 for credit, _, _ in self.alternatives)
            ticked = [credit for credit, answer, _ in self.alternatives if answer in response.split("; ")]
            return max(0, sum(Fraction(1, right) if credit == 1 else credit for credit in ticked)), ""
        matches = (each for each in self.alternatives if self._matches(each[1], response))
        return next(((credit, feedback) for credit, _, feedback in matches), (0, ""))

    def _matches(self, answer, response):
        if self.type == "NUMERICAL":
            centre, _, margin = answer.partition(":")
            number = re.match(r"-?\d+(\.\d+)?(e-?\d+)?", response)
            return bool(number) and abs(Fraction(number[0]) - Fraction(centre)) <= Fraction(margin or 0)
        pattern = ".*".join(re.escape(bit.replace("\\*", "*")) for bit in re.split(r"(?<!\\)\*", answer))
        return (
            bool(re.fullmatch(pattern, response, re.IGNORECASE)) if self.type == "SHORTANSWER" else answer == response
        )


class MoodleQuestion:
    def __init__(self, element):
        self.element, self.type = element, element.get("type")
        self.html = element.findtext("questiontext/text")
        self.feedback = element.findtext("generalfeedback/text")
        self.fields = [Field.parse(found) for found in FIELD.finditer(self.html)]
        self.summary = shown(FIELD.sub("_____", self.html).replace("</p>", "\n"))

    @property
    def keys(self):
        return [field.key for field in self.fields]

    def share(self, responses):
        marks = (field.weight * field.mark(each)[0] for field, each in zip(self.fields, responses, strict=True))
        return sum(marks) / sum(field.weight for field in self.fields)


def moodle_pools(path):
    """The questions of each category, by its path."""
    pools = {}
    for element in ElementTree.parse(path).getroot():
        if element.get("type") == "category":
            pool = pools[element.findtext("category/text")] = []
        else:
            pool.append(MoodleQuestion(element))
    return pools


def write_report(path, attempts):
    """`attempts` pairs a student's id, or id and address, with each question and its responses or its whole cell."""
    width = max(len(answered) for _, answered in attempts)
    numbered = [f"{word} {number}" for number in range(1, width + 1) for word in ("Question", "Response")]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Last name", "First name", "ID number", "Email address", "State", "Completed", *numbered])
        for minute, (student, answered) in enumerate(attempts, 10):
            id, address = student if isinstance(student, tuple) else (student, f"{student}@example.org")
            row = ["King", "Ada", id, address, "Finished", f"4 March 2026 9:{minute} AM"]
            for question, responses in answered:
                parts = "; ".join(f"part {number}: {each}" for number, each in enumerate(responses, 1))
                row += [getattr(question, "summary", question), responses if isinstance(responses, str) else parts]
            writer.writerow(row)
    return path


class CanvasItem:
    def __init__(self, element):
        self.element = element
        fields = element.iterfind(".//qtimetadatafield")
        metadata = {field.findtext("fieldlabel"): field.findtext("fieldentry") for field in fields}
        self.type, self.points = metadata["question_type"], float(metadata["points_possible"])
        self.html = element.findtext("presentation/material/mattext")
        self.feedback = {each.get("ident"): each.findtext(".//mattext") for each in element.iterfind("itemfeedback")}
        self.options = {each.get("ident"): each.findtext(".//mattext") for each in element.iter("response_label")}
        self.scoring = [each for each in element.iter("respcondition") if each.find("setvar") is not None]

    @property
    def right_options(self):
        tests = (test for each in self.scoring for test in each.iterfind("conditionvar/varequal"))
        ticks = (test for each in self.scoring for test in each.iterfind("conditionvar/and/varequal"))
        return [shown(self.options.get(test.text) or html.escape(test.text)) for test in (*tests, *ticks)]

    def accepts(self, number):
        """Canvas rounds to four places, and takes the margin from the upper limit."""
        limits = ([Fraction(each.findtext(f".//{tag}")) for tag in ("varequal", "varlte")] for each in self.scoring)
        return any(abs(round(Fraction(number), 4) - exact) <= upper - exact for exact, upper in limits)


def canvas_groups(path):
    """Each group's element, with its items."""
    with zipfile.ZipFile(path) as package:
        root = ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", package.read("quiz.xml").decode(), count=1))
    groups = root.iterfind("assessment/section/section")
    return [(group, [CanvasItem(item) for item in group.iterfind("item")]) for group in groups]
