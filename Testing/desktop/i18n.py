"""Stands in for `slicer.i18n`, in English."""


def translate(context, text):
    return text


def tr(text):
    if not isinstance(text, str):
        raise TypeError(f"Only text can be translated, not {text!r}")
    return text
