"""Stands in for `slicer.packaging`. Nothing is installed: what would have been is recorded."""

import importlib.metadata

from packaging.requirements import InvalidRequirement, Requirement

from Testing.desktop import dialogs

# The names of packages to treat as absent, and the requirements that were "installed".
missing = set()
installed = []


def pip_check(req):
    return all(map(_is_met, _requirements(req)))


def pip_ensure(
    requirements,
    constraints=None,
    skip_packages=None,
    prompt_install=True,
    prompt_restart=True,
    requester=None,
    skip_in_testing=True,
    show_progress=True,
):
    wanted = [requirement for requirement in _requirements(requirements) if not _is_met(requirement)]
    if wanted and prompt_install and not dialogs.ask(f"Install {', '.join(map(str, wanted))}?"):
        raise RuntimeError("User declined package installation")
    for requirement in wanted:
        _install(requirement)


def pip_install(requirements, constraints=None, blocking=True, show_progress=True, requester=None, parent=None):
    for requirement in _requirements(requirements):
        _install(requirement)


def _install(requirement):
    installed.append(str(requirement))
    missing.difference_update([name for name in missing if name.lower() == requirement.name.lower()])


def _is_met(requirement):
    if requirement.marker and not requirement.marker.evaluate():
        return True
    if requirement.name.lower() in map(str.lower, missing):
        return False
    try:
        return importlib.metadata.version(requirement.name) in requirement.specifier
    except importlib.metadata.PackageNotFoundError:
        return False


def _requirements(given):
    if isinstance(given, list):
        return [Requirement(str(item)) for item in given]
    if not isinstance(given, str | Requirement):
        raise TypeError(f"Requirements are text, a Requirement or a list, not {type(given).__name__}")
    try:
        return [Requirement(str(given))]
    except InvalidRequirement:
        return _requirements([*given.split()])
