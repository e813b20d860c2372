"""Building XML elements in one expression."""

from xml.etree.ElementTree import Element, tostring

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def element(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    """`content` is child elements, or text."""
    made = Element(tag, attributes)
    made.text = "".join(item for item in content if isinstance(item, str))
    made.extend(item for item in content if isinstance(item, Element))
    return made


def written(root: Element) -> str:
    return tostring(root, encoding="unicode") + "\n"
