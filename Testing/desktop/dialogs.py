"""What the user is shown and asked. Nothing blocks: messages are recorded, and answers come from queues."""

from Testing.desktop import faults

errors = []
notices = []
questions = []
answers = []
folders = []
opened_urls = []

# Slicer sets any further keyword as a property of its message box, and complains of the rest.
_MESSAGE_BOX_KEYWORDS = {"detailedText", "dontShowAgainSettingsKey", "informativeText", "textFormat"}


def reset():
    for record in (errors, notices, questions, answers, folders, opened_urls):
        record.clear()


def show_error(text, windowTitle=None, parent=None, standardButtons=None, **keywords):
    _record(errors, text, keywords)


def show_notice(text, windowTitle=None, parent=None, standardButtons=None, **keywords):
    _record(notices, text, keywords)


def ask(text, windowTitle=None, parent=None, **keywords):
    _record(questions, text, keywords)
    if not answers:
        faults.refuse(f"No answer is queued for the question: {text}")
    return bool(answers.pop(0))


def choose_folder(parent=None, caption="", directory="", options=None):
    if not isinstance(caption, str) or not isinstance(directory, str) or isinstance(parent, str):
        raise ValueError("getExistingDirectory takes a parent widget, a caption and a folder, the last two as text")
    if not folders:
        faults.refuse(f"No folder is queued for the dialog: {caption}")
    return str(folders.pop(0) or "")


def _record(record, text, keywords):
    if unknown := keywords.keys() - _MESSAGE_BOX_KEYWORDS:
        faults.refuse(f"A message box has no {', '.join(unknown)}")
    record.append(str(text))
